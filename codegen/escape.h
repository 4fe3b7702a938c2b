#pragma once

#include <string>
#include <string_view>

// Users' text on its way into generated files, where it must stay text.
namespace phi_codegen {

// A string literal that means the same in C++ and in Python.
std::string Quoted(std::string_view text);
// A C++ comment of one line.
std::string Comment(std::string_view text);
std::string MarkdownText(std::string_view text);

// "strided_slice" becomes "StridedSlice".
std::string CamelCase(std::string_view name);

}  // namespace phi_codegen
