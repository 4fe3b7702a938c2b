#include "phi/kernels/cpu/reduce.h"

#include <algorithm>
#include <memory>

#include "phi/kernels/cpu/result_writer.h"
#include "phi/kernels/cpu/traffic.h"
#include "phi/kernels/cpu/window_reducer.h"
#include "phi/kernels/funcs/divisor.h"

namespace phi::inline v1::cpu {
namespace {

using funcs::CeilDiv;

// In bytes that take as long to read.
int64_t WorkOf(const funcs::ReduceShape& shape, const BlockProgram& program) {
  const int64_t compound = program.total_bytes > program.term_bytes ? kCompoundTermCost : 0;
  const int64_t term = int64_t{program.types.count} * program.term_bytes + program.cost +
                       compound * program.term_bytes / 4 * (program.spread != nullptr ? 2 : 1);
  const int64_t total =
      shape.kept == 1 && shape.terms() > 4 ? kRowCost + 32 * compound : kTotalCost;
  return shape.outputs() * (shape.terms() * term + total);
}

// Sees the loop as slabs of [rows, columns]. How they are cut depends on the shape alone, so the
// bits do not depend on the threads.
class ReduceRun {
 public:
  ReduceRun(const CPUContext& context, const funcs::ReduceJob& job, const BlockProgram& program,
            const funcs::ReduceShape& shape)
      : context_(context),
        job_(job),
        program_(program),
        routing_(context.route_probe()),
        slabs_(shape.outer),
        rows_(shape.terms()),
        columns_(shape.kept),
        folded_(shape.folded),
        work_(WorkOf(shape, program)),
        is_large_(ShouldStream(Footprint(job.loop, program.types), routing_)),
        results_(funcs::LoopOfTotals(job.loop)) {}

  void Run() const {
    const int64_t slabs_each = WindowReducer::BlockOf(program_) / (rows_ * columns_);
    const bool in_blocks = slabs_each > 0 && (columns_ == 1 || rows_ <= kLeafRows);
    if (!in_blocks || !routing_.Wants("slabs", true)) return RunWindows();
    // Terms in place need no buffer, and with so many rows their totals still fit.
    const bool is_direct = WindowReducer::ReadsInPlace(job_.loop, program_) &&
                           program_.spread == nullptr && rows_ >= 2 * kDirectBlocks;
    RunSlabs(slabs_each * (is_direct ? kDirectBlocks : 1));
  }

 private:
  // Calls body(reducer, writer, room for totals, item) for each item.
  template <typename Body>
  void ForEachItem(int64_t items, int64_t work, const Body& body) const {
    ParallelByTraffic(context_, items, work, [&](int64_t begin, int64_t end) {
      WindowReducer reducer(job_.loop, program_, job_.ordered, is_large_, context_.isa());
      ResultWriter writer(results_, job_.dtype, program_, context_.isa());
      alignas(kCacheLine) std::byte totals[kMostTerms * kMostTotalBytes];
      for (int64_t item = begin; item < end; ++item) body(reducer, writer, totals, item);
    });
  }

  // Stores the totals of `count` columns from `first`, or for a program that spreads, settles them.
  void Finish(WindowReducer& reducer, ResultWriter& writer, std::byte* totals, int64_t first,
              int64_t count) const {
    if (folded_ == 1 && program_.spread == nullptr)
      return writer.Write(first, count, totals, job_.divisor);
    if (folded_ == 1) return program_.settle(program_.program, totals, count);
    reducer.Fold(totals, count, folded_);
    if (program_.spread == nullptr)
      return writer.Write(first / folded_, count / folded_, totals, job_.divisor);
    program_.settle(program_.program, totals, count / folded_);
    reducer.Unfold(totals, count, folded_);
  }

  // The most columns whose totals stay in L1; fewer if threads would otherwise have too few items.
  int64_t StripWidth() const {
    const int64_t bytes = program_.total_bytes;
    int64_t strip = routing_.act_large() ? 100 : kStripBytes / bytes;
    if (folded_ > 1) strip = std::min(strip, kMostTerms);
    if (work_ >= 4 * kGrainBytes) {
      const int64_t fewest =
          (WindowReducer::ReadsInPlace(job_.loop, program_) ? kFewestStripBytes : kBlockBytes) /
          std::max<int64_t>(bytes, 4);
      const int64_t strips =
          CeilDiv(kReduceItems / 2, slabs_ * CeilDiv(rows_, FewestSplitRows(strip)));
      strip =
          std::min(strip, funcs::RoundUp(std::max(CeilDiv(columns_, strips), fewest), kCacheLine));
    }
    return std::min(columns_, std::max(strip / folded_, int64_t{1}) * folded_);
  }

  int64_t FewestSplitRows(int64_t strip) const {
    if (routing_.act_large()) return 3;
    const int64_t row_work = work_ / (slabs_ * rows_ * columns_) * std::min(strip, columns_);
    return std::max<int64_t>(kTermsAPartial * program_.total_bytes / program_.types.widest(),
                             kGrainBytes / 2 / row_work);
  }

  void RunSlabs(int64_t each) const {
    routing_.Record("slabs", job_.loop.rank);
    ForEachItem(CeilDiv(slabs_, each), work_,
                [&](WindowReducer& reducer, ResultWriter& writer, std::byte* totals, int64_t item) {
                  const TermShape shape = {std::min(each, slabs_ - item * each), rows_, columns_,
                                           0};
                  const int64_t start = item * each * rows_ * columns_;
                  reducer.GatherSlabs(start, shape, totals);
                  Finish(reducer, writer, totals, item * each * columns_, shape.slabs * columns_);
                  if (program_.spread != nullptr) reducer.SpreadSlabs(start, shape, totals);
                });
  }

  void RunWindows() const {
    routing_.Record(columns_ > 1 ? "columns" : "rows", job_.loop.rank);
    const int64_t bytes = program_.total_bytes;
    const int64_t strip = StripWidth();
    const int64_t strips = CeilDiv(columns_, strip);
    const int64_t wanted = std::clamp<int64_t>(rows_ / FewestSplitRows(strip), 1,
                                               CeilDiv(kReduceItems, slabs_ * strips));
    const int64_t rows_each =
        funcs::RoundUp(CeilDiv(rows_, wanted), routing_.act_large() ? 1 : kLeafRows);
    const int64_t splits = CeilDiv(rows_, rows_each);
    const int64_t outputs = slabs_ * columns_;

    // Calls body(reducer, writer, totals, window, split, first output).
    const auto for_each_window = [&](const auto& body) {
      ForEachItem(
          slabs_ * splits * strips, work_,
          [&](WindowReducer& reducer, ResultWriter& writer, std::byte* totals, int64_t item) {
            const int64_t slab = strips * splits == 1 ? item : item / strips / splits;
            const int64_t split = splits == 1 ? 0 : item / strips % splits;
            const int64_t column = strips == 1 ? 0 : item % strips * strip;
            const Window whole = {slab * rows_ * columns_ + column, rows_,
                                  std::min(strip, columns_ - column), columns_};
            body(reducer, writer, totals,
                 whole.Rows(split * rows_each, std::min((split + 1) * rows_each, rows_)), split,
                 slab * columns_ + column);
          });
    };
    if (splits == 1) {
      return for_each_window([&](WindowReducer& reducer, ResultWriter& writer, std::byte* totals,
                                 const Window& window, int64_t /*split*/, int64_t output) {
        reducer.Gather(window, totals);
        Finish(reducer, writer, totals, output, window.columns);
        if (program_.spread != nullptr) reducer.Spread(window, totals);
      });
    }

    const std::shared_ptr<void> workspace = context_.Workspace(splits * outputs * bytes);
    auto* const partials = static_cast<std::byte*>(workspace.get());
    for_each_window([&](WindowReducer& reducer, ResultWriter& /*writer*/, std::byte* totals,
                        const Window& window, int64_t split, int64_t output) {
      reducer.Gather(window, totals);
      std::copy_n(totals, window.columns * bytes, partials + (split * outputs + output) * bytes);
    });
    ForEachItem(
        slabs_ * strips, 4 * splits * outputs * bytes,
        [&](WindowReducer& reducer, ResultWriter& writer, std::byte* /*totals*/, int64_t item) {
          const int64_t column = item % strips * strip;
          const int64_t first = item / strips * columns_ + column;
          const int64_t count = std::min(strip, columns_ - column);
          CombineRows(program_, partials + first * bytes, splits, count, outputs);
          Finish(reducer, writer, partials + first * bytes, first, count);
        });
    if (program_.spread == nullptr) return;
    for_each_window([&](WindowReducer& reducer, ResultWriter& /*writer*/, std::byte* /*totals*/,
                        const Window& window, int64_t /*split*/,
                        int64_t output) { reducer.Spread(window, partials + output * bytes); });
  }

  const CPUContext& context_;
  const funcs::ReduceJob& job_;
  const BlockProgram& program_;
  funcs::Routing routing_;
  int64_t slabs_;
  int64_t rows_;
  int64_t columns_;
  int64_t folded_;
  int64_t work_;
  bool is_large_;
  funcs::StridedLoop<1> results_;
};

}  // namespace

void RunReduceBlocks(const CPUContext& context, funcs::ReduceJob& job,
                     const BlockProgram& program) {
  funcs::FollowLargestInput(program.types, &job);
  const funcs::ReduceShape shape = funcs::Regroup(
      &job.loop, {job.ordered ? 0 : kFoldedLineBytes / program.term_bytes, 2, INT64_MAX});
  ReduceRun(context, job, program, shape).Run();
}

}  // namespace phi::inline v1::cpu
