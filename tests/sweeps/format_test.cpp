#include "instrument/messages/format.h"

#include <gmock/gmock.h>

#include <bit>
#include <cmath>
#include <random>

namespace shaderprobe {
namespace {

const TypeTable kTypes = {{TypeKind::Int, "int", 32, kNone, 0, {}, 1},
                          {TypeKind::Uint, "uint", 32, kNone, 0, {}, 1},
                          {TypeKind::Float, "float", 32, kNone, 0, {}, 1},
                          {TypeKind::Address, "address", 64, kNone, 0, {}, 2}};

std::string format(const std::string& text, const MessageSite::Argument& argument,
                   const std::vector<uint32_t>& words = {}) {
  const MessageSite site{{}, text, {argument}};
  return MessageFormat(kTypes, site).text(words);
}

template <class Number>
std::string by_the_c_library(const std::string& specifier, Number number) {
  std::array<char, 200> text{};
  std::snprintf(text.data(), text.size(), specifier.c_str(), number);
  return text.data();
}

TEST(Format, AgreesWithTheCLibraryOnFlagsWidthAndPrecision) {
  std::mt19937 random(7);
  const auto pick = [&](auto choices) { return choices[random() % choices.size()]; };
  for (int i = 0; i < 5000; ++i) {
    std::string specifier = "%";
    for (const char flag : {'-', '+', ' ', '0'}) specifier.append(random() % 3 == 0 ? 1 : 0, flag);
    const char conversion = pick(std::string_view("diuxXofeEgG"));
    if (std::string_view("xXfeE").find(conversion) != std::string_view::npos && random() % 3 == 0)
      specifier += '#';
    specifier.append(pick(std::array{"", "1", "7", "14"}))
        .append(pick(std::array{"", ".0", ".3", ".9"}))
        .push_back(conversion);
    const float real =
        pick(std::array{0.0F, -0.0F, 0.5F, -2.5F, 1e-7F, 123456.79F, 3e20F, INFINITY, NAN});
    const uint32_t whole = pick(std::array{0U, 7U, 123456U, 0x80000000U, ~0U});
    if (std::string_view("feEgG").find(conversion) != std::string_view::npos) {
      ASSERT_EQ(format(specifier, {2}, {std::bit_cast<uint32_t>(real)}),
                by_the_c_library(specifier, double{real}))
          << specifier;
    } else {
      ASSERT_EQ(format(specifier, {conversion == 'd' || conversion == 'i' ? 0U : 1U}, {whole}),
                by_the_c_library(specifier, whole))
          << specifier;
    }
  }
}

TEST(Format, AddressesStringsAndSigns) {
  EXPECT_EQ(format("at %p", {3}, {0x10, 0x7F}), "at 0x7f00000010");
  EXPECT_EQ(format("[%-6.3s]", {kNone, "shader"}), "[sha   ]");
  EXPECT_EQ(format("%d", {1}, {4000000000}), "4000000000");
  EXPECT_EQ(format("%u", {0}, {~0U}), "-1");
}

TEST(Format, AHostileOneIsOnlyReported) {
  for (const char* text : {"%n", "%s%s%s%s", "%*d", "%", "%1$d", "%v9d", "%.", "%lll"}) {
    const MessageSite site{{}, text, {{0}}};
    const MessageFormat parsed(kTypes, site);
    EXPECT_THAT(parsed.mismatches(), testing::Not(testing::IsEmpty())) << text;
    EXPECT_LT(parsed.text(std::vector{5U}).size(), 40) << text;
  }
  EXPECT_EQ(format("%99999999999d", {0}, {5}).size(), 1024);
}

}  // namespace
}  // namespace shaderprobe
