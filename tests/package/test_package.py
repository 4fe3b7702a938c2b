"""Uses the library as another project would, outside the checkout."""

import os
import shutil
import subprocess
import sys
import venv
import zipfile

import pytest

from tests.manual import INSTALLING_PAGES, ROOT, blocks

BUILD = ROOT / "build" / "dev"
# Builds from source only show that the parts fit, so they are small and not optimised.
QUICK = {"PHI_WITH_CUDA": "OFF", "CMAKE_BUILD_TYPE": "None"}
CLEAN = {name: value for name, value in os.environ.items() if name != "PYTHONPATH"}

pytestmark = pytest.mark.skipif(not (BUILD / "CMakeCache.txt").exists(), reason="no dev build")


def run(*command, **options):
    done = subprocess.run(command, capture_output=True, text=True, check=False, **options)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


def build_example(name, folder, **settings):
    source = shutil.copytree(ROOT / "examples" / name, folder / name)
    options = [f"-D{key}={value}" for key, value in settings.items()]
    run("cmake", "-S", source, "-B", source / "build", "-G", "Ninja", *options)
    run("cmake", "--build", source / "build", "--parallel", str(os.cpu_count()))
    return source / "build"


@pytest.fixture(scope="module")
def prefix(tmp_path_factory):
    folder = tmp_path_factory.mktemp("install")
    run("cmake", "--install", BUILD, "--strip", "--prefix", folder / "first")
    return (folder / "first").rename(folder / "moved here")


@pytest.fixture(scope="module")
def git_url(tmp_path_factory):
    folder = tmp_path_factory.mktemp("repository")
    listed = run("git", "ls-files", "--cached", "--others", "--exclude-standard", cwd=ROOT)
    for name in filter(lambda name: (ROOT / name).exists(), listed.splitlines()):
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        shutil.copy(ROOT / name, folder / name)
    run("git", "init", "--initial-branch=main", cwd=folder)
    run("git", "add", ".", cwd=folder)
    run("git", "-c", "user.name=test", "-c", "user.email=", "commit", "-m", "Copy", cwd=folder)
    return folder.as_uri()


@pytest.mark.parametrize(
    ("name", "program", "printed"),
    [("cpp", "quick_start", "15 13\n"), ("c", "row_sums", "6 15\n"), ("host", "tiny_host", "loss")],
)
def test_example_runs_on_the_installed_package(prefix, tmp_path, name, program, printed):
    assert printed in run(build_example(name, tmp_path, CMAKE_PREFIX_PATH=prefix) / program)


def test_installed_package_is_small_and_stands_alone(prefix):
    (library,) = prefix.glob("lib*/**/libphi_kernels.so")
    assert library.stat().st_size <= 30e6
    assert not [name for name in ("cuda", "yaml", "fmt", "hwy") if name in run("ldd", library)]
    needed = run("ldd", prefix / "libexec" / "phi" / "phi-codegen").splitlines()
    assert all(str(prefix) in line for line in needed if "yaml" in line or "fmt" in line)


def test_op_pack_loads_from_cpp_and_python(prefix, tmp_path):
    build = build_example("op_pack", tmp_path, CMAKE_PREFIX_PATH=prefix)
    assert run(build / "use_my_ops") == "12.5\n"
    script = (
        "import numpy as np, phi_kernels as pk\n"
        "ops, x = pk.load_ops('libmy_ops.so'), np.float32([10])\n"
        "print(ops.lerp(x, 20), *ops.lerp_grad(x, x, x, weight=0.25))"
    )
    path = {**CLEAN, "PYTHONPATH": str(BUILD / "python")}
    assert run(sys.executable, "-c", script, cwd=build, env=path) == "[15.] [7.5] [2.5]\n"


def test_fetch_content_builds_only_the_named_ops(git_url, tmp_path):
    build = build_example("cpp", tmp_path, PHI_GIT_URL=git_url, **QUICK)
    assert run(build / "quick_start") == "15 13\n"
    symbols = run("nm", "-DC", "--defined-only", *build.glob("**/libphi_kernels.so"))
    assert "AddGradKernel" in symbols
    assert not [name for name in ("MultiplyKernel", "Roi", "RunSegment") if name in symbols]


def test_wheel_from_git_works_in_a_clean_environment(git_url, tmp_path):
    venv.create(tmp_path / "env", with_pip=True)
    python = tmp_path / "env" / "bin" / "python"
    settings = {**QUICK, "PHI_OPS": "slice"}
    options = {
        "cwd": tmp_path,
        "env": {**CLEAN, "CMAKE_ARGS": " ".join(f"-D{k}={v}" for k, v in settings.items())},
    }
    wheel_from_git = [
        "wheel",
        "--no-cache-dir",
        "--config-settings=cmake.build-type=None",
        f"git+{git_url}",
    ]
    run(python, "-m", "pip", *wheel_from_git, **options)
    (wheel,) = tmp_path.glob("phi_kernels-*-cp311-abi3-*.whl")
    files = zipfile.ZipFile(wheel).namelist()
    assert {"phi_kernels/py.typed", "phi_kernels/_ops.pyi", "phi_kernels/torch/_ops.py"} <= set(
        files
    )
    assert all(name.startswith("phi_kernels") for name in files)

    run(python, "-m", "pip", "install", wheel, "numpy", **options)
    script = "import numpy as n, phi_kernels as p; print(p.slice(n.arange(4), [0], [1], [3]))"
    assert run(python, "-c", script, **options) == "[1 2]\n"
    assert "torch" not in run("ldd", *tmp_path.glob("env/lib/**/_core.abi3.so")).replace(
        str(tmp_path), ""
    )


@pytest.mark.installs
def test_the_manuals_commands_work_on_a_fresh_checkout(git_url, tmp_path):
    checkout = tmp_path / "checkout"
    run("git", "clone", git_url, checkout)
    lines = [line for page in INSTALLING_PAGES for line in "".join(blocks(page, "sh")).splitlines()]
    # scripts/test is what runs the other tests.
    commands = dict.fromkeys(line.partition("#")[0].strip() for line in lines)
    del commands["scripts/test"]
    script = [*commands, "python -c 'import phi_kernels as pk; print(pk.arange(0, 3))'"]
    printed = run("bash", "-ec", "\n".join(script), cwd=checkout, env=CLEAN)
    assert "correct" in printed
    assert printed.endswith("[0 1 2]\n")
    build = build_example("cpp", tmp_path, CMAKE_PREFIX_PATH=checkout / "build/prefix")
    assert run(build / "quick_start") == "15 13\n"


@pytest.mark.parametrize(
    ("given", "added"),
    [
        ("80;90-real", True),
        ("86;100", True),
        ("80-real;90", False),
        ("80;90", False),
        ("80", False),
        ("native", False),
    ],
)
def test_a_gpu_with_clusters_never_falls_back_on_ptx_without_them(tmp_path, given, added):
    script = tmp_path / "architectures.cmake"
    script.write_text(
        f'include("{ROOT}/cmake/op_packs.cmake")\n'
        f'phi_with_hopper_ptx("{given}" built)\n'
        'message(STATUS "${built}")\n'
    )
    assert run("cmake", "-P", script) == f"-- {given}{';90-virtual' if added else ''}\n"
