"""Races torch eager on cases drawn at random, to find the slow corners."""
