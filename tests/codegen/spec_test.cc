// phi-codegen as a user meets it: a file in, and files or a message out.
#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <cstdlib>
#include <filesystem>
#include <fstream>
#include <map>
#include <string>

namespace phi::test {
namespace {

namespace fs = std::filesystem;
using testing::HasSubstr;

constexpr std::string_view kClean =
    "- op: shift\n"
    "  args: (Tensor x, int[] axes = {0, 1})\n"
    "  output: Tensor(out)\n"
    "  dtypes: floating\n";

std::string Replaced(std::string_view from, std::string_view to, std::string_view text = kClean) {
  std::string replaced;
  for (size_t at = 0; (at = text.find(from)) != std::string::npos;
       text.remove_prefix(at + from.size()))
    replaced.append(text.substr(0, at)).append(to);
  return replaced.append(text);
}

class Codegen : public testing::Test {
 protected:
  void SetUp() override {
    std::string pattern = testing::TempDir() + "phi-codegen-XXXXXX";
    ASSERT_NE(mkdtemp(pattern.data()), nullptr);
    folder_ = pattern;
  }
  void TearDown() override { fs::remove_all(folder_); }

  static std::string Read(const fs::path& path) {
    std::ifstream file(path, std::ios::binary);
    return {std::istreambuf_iterator<char>(file), {}};
  }

  // Returns the message, which is empty on success.
  std::string Run(std::string_view spec, const std::string& options = "") {
    std::ofstream(folder_ / "ops.yaml", std::ios::binary) << spec;
    const std::string command = "ulimit -v 400000 && cd '" + folder_.string() + "' && '" +
                                fs::absolute(PHI_CODEGEN).string() + "' ops.yaml out " + options +
                                " 2> message";
    const int status = std::system(command.c_str());
    std::string message = Read(folder_ / "message");
    EXPECT_EQ(WEXITSTATUS(status), message.empty() ? 0 : 1) << message;
    return message;
  }

  std::map<std::string, std::string> Output() const {
    std::map<std::string, std::string> files;
    for (const auto& entry : fs::recursive_directory_iterator(folder_ / "out")) {
      if (entry.is_regular_file()) files[fs::relative(entry, folder_ / "out")] = Read(entry);
    }
    return files;
  }

  fs::path folder_;
};

TEST_F(Codegen, AFaultGetsItsPlaceCauseAndNearestMatch) {
  const std::string clean(kClean);
  const auto formula = [](const std::string& text) {
    return "- op: f\n  args: (Tensor x)\n  output: Tensor\n  formula: " + text + "\n";
  };
  const std::map<std::string, std::string> faults = {
      {Replaced("output", "ouput"),
       "ops.yaml:3:3: error: unknown key 'ouput'; did you mean 'output'?"},
      {Replaced("Tensor x", "Tensr x"),
       "ops.yaml:2:10: error: unknown type 'Tensr'; did you mean 'Tensor'?"},
      {Replaced("floating", "[float32, flaot64]"),
       "ops.yaml:4:21: error: unknown dtype 'flaot64'; did you mean 'float64'?"},
      {clean + clean, "ops.yaml:5:7: error: duplicate op 'shift'; the first is on line 1"},
      {Replaced("0, 1", "0,\n     1.5"),
       "ops.yaml:3:6: error: expected an integer that fits in 64 bits, got '1.5'"},
      {Replaced("0, 1", "4000000000"),
       "ops.yaml:2:34: error: expected an integer that fits in an int"},
      {Replaced("int[] axes = {0, 1}", "DataType t = DataType::FLOAT"),
       "unknown DataType 'FLOAT'; did you mean 'FLOAT32'?"},
      {Replaced("shift", "wait"), "ops.yaml:1:7: error: the Python package has its own 'wait'"},
      {Replaced("axes", "lambda"), "ops.yaml:2:26: error: 'lambda' is reserved"},
      {Replaced("(Tensor x,", "(int n, Tensor x,"),
       "the tensor 'x' must come before all attributes"},
      {Replaced("(Tensor x,", "(int n, Tensor x,") + "  optional: x\n",
       "or be optional and after them all"},
      {clean + "  backward: shft\n",
       "ops.yaml:5:13: error: unknown op 'shft'; did you mean 'shift'?"},
      {clean + "  inplace: (y -> out)\n", "ops.yaml:5:13: error: unknown input 'y'"},
      {Replaced("Tensor(out)", "Tensor[](out){x}"),
       "ops.yaml:3:25: error: a count must come from a list, an integer or an axis"},
      {Replaced("Tensor(out)", "Tensor[](out){x.dims()[axes]}"),
       "ops.yaml:3:34: error: an axis must be an int or an int64_t"},
      {clean + "  entry: axes\n", "ops.yaml:5:10: error: 'entry' must name a Scalar"},
      {"- op: f\n  args: (TensorArray a, Scalar i)\n  output: TensorArray\n  entry: i\n",
       "ops.yaml:4:10: error: with 'entry', the TensorArray 'out' must be paired"},
      {clean + "  dtypes: all\n",
       "ops.yaml:5:3: error: the key 'dtypes' is already given on line 4"},
      {clean + "  doc: \"open\n" + Replaced("shift", "roll"),
       "ops.yaml:5:8: error: this quote is never closed"},
      {Replaced("args: ", "args:\u00a0"),
       "ops.yaml:2:8: error: not valid YAML: this is a no-break space"},
      {clean + " doc: x\n", "ops.yaml:5:2: error: not valid YAML"},
      {clean + "  doc: caf\xE9\n", "ops.yaml:5:8: error: the file must be saved as UTF-8"},
      {Replaced("  output: Tensor(out)\n", ""),
       "ops.yaml:1:3: error: the entry needs the key 'output'"},
      {formula("exq(x)"), "ops.yaml:4:12: error: unknown function 'exq'; did you mean 'exp'?"},
      {formula("x + (x * z)"), "ops.yaml:4:21: error: unknown name 'z'"},
      {formula("x < x < x"), "ops.yaml:4:18: error: comparisons do not chain"},
      {formula("pow(x)"), "ops.yaml:4:12: error: pow must have 2 argument(s), got 1"},
      {formula("x + exp(x)\n  dtypes: numeric"),
       "ops.yaml:4:16: error: exp needs floating dtypes only"},
      {formula("x > 0\n  backward: auto"),
       "ops.yaml:5:3: error: 'out' is a bool, which has no gradient"},
      {formula("x\n  reduce: summ"),
       "ops.yaml:5:11: error: unknown reduction 'summ'; did you mean 'sum'?"},
      {formula("x\n  reduce: sum"),
       "a reduction needs the arguments 'IntArray axis' and 'bool keepdim'"},
      {"- op: f\n  args: (Tensor x, IntArray axis, bool keepdim)\n  output: Tensor\n  formula: x\n"
       "  reduce: max\n  backward: auto\n",
       "ops.yaml:6:3: error: only a sum or a mean is differentiated"},
      {formula(std::string(200, '(')), "a formula must nest at most 100 deep"},
      {std::string(1 << 20, '['), "nested too deeply"},
      {"[" + Replaced("a", "a,", std::string(300000, 'a')), "at most 262144 values"},
      {std::string((1 << 20) + 1, '#'), "at most 1 MiB"},
  };
  ASSERT_EQ(Run(clean), "");
  const auto before = Output();
  for (const auto& [spec, message] : faults) {
    EXPECT_THAT(Run(spec), HasSubstr(message));
    EXPECT_EQ(Output(), before);
  }
}

TEST_F(Codegen, AliasesWorkButCannotMakeTheFileVast) {
  const std::string second = Replaced("shift", "roll");
  ASSERT_EQ(Run(std::string(kClean) + second), "");
  const auto written_out = Output();
  ASSERT_EQ(Run(Replaced("floating", "&d floating") + Replaced("floating", "*d", second)), "");
  EXPECT_EQ(Output(), written_out);

  std::string doubling = "- &a0 [x]\n";
  std::string repeating = std::string(kClean) + "  doc: &d " + std::string(8000, 'x') + "\n";
  for (int i = 1; i < 1000; ++i) {
    const std::string last = "*a" + std::to_string(i - 1);
    doubling.append("- &a").append(std::to_string(i)).append(Replaced("A", last, " [A, A]\n"));
    repeating += Replaced("shift", "op" + std::to_string(i)) + "  doc: *d\n";
  }
  for (const std::string& spec : {doubling, repeating})
    EXPECT_THAT(Run(spec), HasSubstr("with its aliases written out, the file must have at most"));
  EXPECT_THAT(Run("- &a [*a]"), HasSubstr("1:7: error: an alias must not lie inside"));
}

TEST_F(Codegen, ASelectionKeepsGradientsAndTheKernelsThatAreCalled) {
  const std::string spec =
      std::string(kClean) + "  backward: back\n  kernel:\n    source: own.h\n" +
      Replaced("shift", "back") + Replaced("shift", "called") + Replaced("shift", "unused");
  std::ofstream(folder_ / "own.h") << "#include \"phi/kernels/called_kernel.h\"\n";
  ASSERT_EQ(Run(spec, "--only shift"), "");
  for (const std::string op : {"shift", "back", "called", "unused"})
    EXPECT_EQ(Output().contains("phi/kernels/" + op + "_kernel.h"), op != "unused") << op;
  EXPECT_THAT(Run(spec, "--only shft"), HasSubstr("there is no op 'shft'"));
}

TEST_F(Codegen, HowAFileWasSavedMakesNoDifference) {
  ASSERT_EQ(Run(kClean), "");
  const auto clean = Output();
  for (const std::string& spec : {Replaced("\n", "\r\n"), Replaced("\n", "\r"),
                                  "\xEF\xBB\xBF" + Replaced("\n", "  # note\n\n"),
                                  Replaced(":", " :  "), "---\n" + Replaced("Tensor(", "Tensor ("),
                                  Replaced("(Tensor x, ", ">\n    ( Tensor  x ,\n    ")}) {
    EXPECT_EQ(Run(spec), "");
    EXPECT_EQ(Output(), clean) << spec;
  }
}

TEST_F(Codegen, AFlagIsAnyYamlBoolean) {
  const std::string spec =
      "- op: sub\n  args: (Tensor x, Tensor y)\n  output: Tensor(out)\n  formula: x - y\n  raw: ";
  for (const std::string flag : {"true", "True", "TRUE", "false", "False"}) {
    ASSERT_EQ(Run(spec + flag), "");
    EXPECT_EQ(Output().contains("phi/kernels/sub_raw_kernel.h"), flag.size() == 4) << flag;
  }
  EXPECT_THAT(Run(spec + "maybe"), HasSubstr("5:8: error: raw must be true or false"));
}

TEST_F(Codegen, RewritesOnlyWhatChangedAndRemovesWhatIsStale) {
  const fs::path header = folder_ / "out/phi/kernels/shift_kernel.h";
  ASSERT_EQ(Run(std::string(kClean) + Replaced("shift", "roll")), "");
  const auto long_ago = fs::last_write_time(header) - std::chrono::hours(1);
  fs::last_write_time(header, long_ago);
  ASSERT_EQ(Run(kClean), "");
  EXPECT_EQ(fs::last_write_time(header), long_ago);
  EXPECT_FALSE(Output().contains("phi/kernels/roll_kernel.h"));
}

TEST_F(Codegen, ADocStringStaysText) {
  ASSERT_EQ(Run(std::string(kClean) + R"(  doc: "say \"\"\" */ <b>\n#error \\")" + "\n"), "");
  auto files = Output();
  EXPECT_THAT(files["phi/kernels/shift_kernel.h"],
              HasSubstr("// say \"\"\" */ <b> #error \\ //\n"));
  EXPECT_THAT(files["python/_ops.pyi"], HasSubstr(R"("say \"\"\" */ <b> #error \\")"));
  EXPECT_THAT(files["docs/ops.md"], HasSubstr(R"(say """ \*/ \<b\> #error \\)"));
}

}  // namespace
}  // namespace phi::test
