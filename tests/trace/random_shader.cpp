#include "tests/trace/random_shader.h"

#include <fmt/format.h>

#include <functional>
#include <map>
#include <random>

namespace shaderprobe::test {
namespace {

enum class Flow { Next, Break, Continue, Return };

struct Frame {
  void set(const std::string& name, uint32_t value) {
    variables[name] = value;
    events->push_back(fmt::format("{}={}", name, value));
  }

  std::vector<std::string>* events;
  std::map<std::string, uint32_t> variables;
  uint32_t result = 0;
};

/// A piece of GLSL with its meaning.
template <class Result>
struct Piece {
  std::string text;
  std::function<Result(Frame&)> run;
};
using Expression = Piece<uint32_t>;
using Statement = Piece<Flow>;

class Generator {
 public:
  explicit Generator(uint32_t seed) : random_(seed) {}

  /// Adds a function, which may call those before it. Returns its text.
  std::string add_function() {
    const Statement body = block(2, false);
    const Expression result = expression(2);
    const std::string name = fmt::format("f{}", functions_.size());
    functions_.push_back([=](Frame& caller, uint32_t argument) {
      Frame frame{caller.events};
      frame.set("a", argument);
      frame.set("b", argument * 7);
      frame.set("c", 1);
      if (body.run(frame) != Flow::Return) frame.result = result.run(frame);
      frame.events->push_back(fmt::format("{}:{}", name, frame.result));
      return frame.result;
    });
    return fmt::format("uint {}(uint a) {{\nuint b = a * 7u;\nuint c = 1u;\n{}return {};\n}}\n",
                       name, body.text, result.text);
  }

  uint32_t call_last(Frame& caller, uint32_t argument) {
    return functions_.back()(caller, argument);
  }

 private:
  uint32_t below(size_t limit) { return random_() % limit; }
  std::string variable() { return std::string(1, "abc"[below(3)]); }

  Expression expression(int depth) {
    if (depth == 0 && below(4) == 0) {
      const uint32_t number = random_() >> below(32);
      return {fmt::format("{}u", number), [=](Frame&) { return number; }};
    }
    if (depth == 0) {
      const std::string name = variable();
      return {name, [=](Frame& frame) { return frame.variables.at(name); }};
    }
    const Expression left = expression(depth - 1);
    const Expression right = expression(static_cast<int>(below(depth)));
    const auto binary = [&](const char* op, auto apply) -> Expression {
      return {fmt::format("({} {} {})", left.text, op, right.text),
              [=](Frame& frame) { return apply(left.run(frame), right.run(frame)); }};
    };
    switch (below(5)) {
      case 0:
        return binary("+", std::plus());
      case 1:
        return binary("-", std::minus());
      case 2:
        return binary("*", std::multiplies());
      case 3:
        return binary("^", std::bit_xor());
      default:
        return {"(" + left.text + " >> 3)", [=](Frame& frame) { return left.run(frame) >> 3; }};
    }
  }

  /// From 0 to `limit` - 1, and never a constant.
  Expression choice(uint32_t limit) {
    const Expression value = expression(1);
    return {fmt::format("(a + {}) % {}u", value.text, limit),
            [=](Frame& frame) { return (frame.variables.at("a") + value.run(frame)) % limit; }};
  }

  Statement block(int depth, bool in_loop) {
    Statement all{"", [](Frame&) { return Flow::Next; }};
    for (uint32_t count = 1 + below(3) + depth / 2; count > 0; --count) {
      const Statement next = statement(depth, in_loop);
      all = {all.text + next.text, [before = all.run, next](Frame& frame) {
               const Flow flow = before(frame);
               return flow == Flow::Next ? next.run(frame) : flow;
             }};
    }
    return all;
  }

  Statement statement(int depth, bool in_loop) {
    const uint32_t kind = below(depth == 0 ? 4 : 8);
    if (kind < 3) return assignment(kind == 0 && !functions_.empty());
    if (kind == 3) return early_exit(in_loop);
    if (kind < 6) return loop(depth);
    return branch(depth, in_loop, kind == 7);
  }

  Statement assignment(bool calls) {
    const std::string name = variable();
    Expression value = expression(2);
    if (calls) {
      const uint32_t index = below(functions_.size());
      value = {fmt::format("f{}({})", index, value.text),
               [callee = functions_[index], argument = value.run](Frame& frame) {
                 return callee(frame, argument(frame));
               }};
    }
    return {name + " = " + value.text + ";\n", [=](Frame& frame) {
              frame.set(name, value.run(frame));
              return Flow::Next;
            }};
  }

  Statement early_exit(bool in_loop) {
    const Expression test = choice(4);
    const Flow flow = in_loop ? static_cast<Flow>(1 + below(3)) : Flow::Return;
    const char* word = flow == Flow::Break    ? "break"
                       : flow == Flow::Return ? "return b"
                                              : "continue";
    return {fmt::format("if ({} == 0u) {};\n", test.text, word), [=](Frame& frame) {
              frame.result = frame.variables.at("b");
              return test.run(frame) == 0 ? flow : Flow::Next;
            }};
  }

  Statement loop(int depth) {
    const std::string counter = fmt::format("i{}", depth);
    const Expression count = choice(4);
    const Statement body = block(depth - 1, true);
    return {fmt::format("for (uint {0} = {1}; {0} < 3u; ++{0}) {{\n{2}}}\n", counter, count.text,
                        body.text),
            [=](Frame& frame) {
              for (frame.set(counter, count.run(frame)); frame.variables[counter] < 3;
                   frame.set(counter, frame.variables[counter] + 1)) {
                const Flow flow = body.run(frame);
                if (flow == Flow::Return) return flow;
                if (flow == Flow::Break) break;
              }
              return Flow::Next;
            }};
  }

  Statement branch(int depth, bool in_loop, bool as_switch) {
    const Expression test = choice(2);
    const Statement zero = block(depth - 1, in_loop && !as_switch);
    const Statement one = block(depth - 1, in_loop && !as_switch);
    return {as_switch ? fmt::format("switch ({}) {{\ncase 0u:\n{}break;\ndefault:\n{}}}\n",
                                    test.text, zero.text, one.text)
                      : fmt::format("if ({} == 0u) {{\n{}}} else {{\n{}}}\n", test.text, zero.text,
                                    one.text),
            [=](Frame& frame) { return (test.run(frame) == 0 ? zero : one).run(frame); }};
  }

  std::mt19937 random_;
  std::vector<std::function<uint32_t(Frame&, uint32_t)>> functions_;
};

}  // namespace

RandomShader random_shader(uint32_t seed, const std::vector<uint32_t>& inputs) {
  Generator generator(seed);
  RandomShader shader{
      fmt::format("#version 450\nlayout(local_size_x = {}) in;\nlayout(binding = 0) buffer B {{ "
                  "uint data[]; }};\n",
                  inputs.size())};
  shader.source += generator.add_function();
  shader.source += generator.add_function();
  shader.source +=
      "void main() { data[gl_LocalInvocationIndex] = f1(data[gl_LocalInvocationIndex]); }\n";
  for (const uint32_t input : inputs) {
    Frame main{&shader.events.emplace_back()};
    shader.results.push_back(generator.call_last(main, input));
  }
  return shader;
}

}  // namespace shaderprobe::test
