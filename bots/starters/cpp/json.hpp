// A small, complete JSON reader, and the quoting that a reply needs.
#pragma once

#include <cstdlib>
#include <stdexcept>
#include <string>
#include <string_view>
#include <vector>

// One JSON value. A missing field or the wrong type throws, so that a typo shows in the log.
class Json {
public:
    static Json parse(std::string_view source);
    static std::string quote(std::string_view text);

    bool is_null() const { return kind_ == Kind::Null; }
    bool boolean() const { return expect(Kind::Boolean, "true or false").number_ != 0; }
    double number() const { return expect(Kind::Number, "a number").number_; }
    int integer() const { return static_cast<int>(number()); }
    const std::string& text() const { return expect(Kind::Text, "a string").text_; }
    const std::vector<Json>& items() const { return expect(Kind::List, "a list").items_; }

    bool has(std::string_view key) const { return find(key) != nullptr; }
    const Json& operator[](std::size_t index) const { return items().at(index); }
    const Json& operator[](std::string_view key) const {
        if (const Json* field = find(key)) return *field;
        throw std::runtime_error("JSON: no field " + quote(key));
    }

private:
    enum class Kind { Null, Boolean, Number, Text, List, Object };
    struct Parser;

    const Json& expect(Kind kind, const char* name) const {
        if (kind_ != kind) throw std::runtime_error(std::string("JSON: this value is not ") + name);
        return *this;
    }

    const Json* find(std::string_view key) const {
        for (std::size_t i = keys_.size(); i-- > 0;) {
            if (keys_[i] == key) return &items_[i];
        }
        return nullptr;
    }

    Kind kind_ = Kind::Null;
    double number_ = 0;
    std::string text_;
    std::vector<std::string> keys_;  // an object's field i is named keys_[i] and holds items_[i]
    std::vector<Json> items_;
};

struct Json::Parser {
    std::string_view rest;

    [[noreturn]] void fail() const {
        throw std::runtime_error("JSON: cannot read " + quote(rest.substr(0, 40)));
    }

    char next() {
        if (rest.empty()) fail();
        char c = rest[0];
        rest.remove_prefix(1);
        return c;
    }

    std::string_view take_while(std::string_view allowed) {
        std::string_view taken = rest.substr(0, rest.find_first_not_of(allowed));
        rest.remove_prefix(taken.size());
        return taken;
    }

    void skip_space() { take_while(" \t\r\n"); }

    bool accept(std::string_view token) {
        skip_space();
        if (rest.substr(0, token.size()) != token) return false;
        rest.remove_prefix(token.size());
        return true;
    }

    void require(std::string_view token) {
        if (!accept(token)) fail();
    }

    Json value() {
        Json json;
        if (accept("\"")) {
            json.kind_ = Kind::Text;
            json.text_ = rest_of_string();
        } else if (accept("{")) {
            json.kind_ = Kind::Object;
            while (!accept("}")) {
                if (!json.items_.empty()) require(",");
                require("\"");
                json.keys_.push_back(rest_of_string());
                require(":");
                json.items_.push_back(value());
            }
        } else if (accept("[")) {
            json.kind_ = Kind::List;
            while (!accept("]")) {
                if (!json.items_.empty()) require(",");
                json.items_.push_back(value());
            }
        } else if (accept("true")) {
            json.kind_ = Kind::Boolean;
            json.number_ = 1;
        } else if (accept("false")) {
            json.kind_ = Kind::Boolean;
        } else if (!accept("null")) {
            std::string digits(take_while("0123456789+-.eE"));
            char* end = nullptr;
            json.kind_ = Kind::Number;
            json.number_ = std::strtod(digits.c_str(), &end);
            if (digits.empty() || *end != '\0') fail();
        }
        return json;
    }

    std::string rest_of_string() {
        std::string text;
        for (char c; (c = next()) != '"';) {
            if (c != '\\') {
                text += c;
            } else if ((c = next()) == 'u') {
                append_utf8(text, code_point());
            } else {
                std::size_t index = std::string_view("\"\\/bfnrt").find(c);
                if (index == std::string_view::npos) fail();
                text += "\"\\/\b\f\n\r\t"[index];
            }
        }
        return text;
    }

    unsigned hex() {
        std::string digits(rest.substr(0, 4));
        if (digits.size() < 4 || digits.find_first_not_of("0123456789abcdefABCDEF") != digits.npos) fail();
        rest.remove_prefix(4);
        return static_cast<unsigned>(std::strtoul(digits.c_str(), nullptr, 16));
    }

    // UTF-8 cannot hold half of a surrogate pair, so a lone half becomes U+FFFD.
    unsigned code_point() {
        unsigned code = hex();
        if (code < 0xd800 || code > 0xdfff) return code;
        if (code < 0xdc00 && rest.substr(0, 2) == "\\u") {
            Parser ahead{rest.substr(2)};
            unsigned low = ahead.hex();
            if (low >= 0xdc00 && low <= 0xdfff) {
                rest = ahead.rest;
                return 0x10000 + ((code - 0xd800) << 10) + (low - 0xdc00);
            }
        }
        return 0xfffd;
    }

    static void append_utf8(std::string& text, unsigned code) {
        static constexpr unsigned lead[] = {0x00, 0xc0, 0xe0, 0xf0};
        int more = (code >= 0x80) + (code >= 0x800) + (code >= 0x10000);
        text += static_cast<char>(lead[more] | (code >> (6 * more)));
        while (more-- > 0) text += static_cast<char>(0x80 | ((code >> (6 * more)) & 0x3f));
    }
};

inline Json Json::parse(std::string_view source) {
    Parser parser{source};
    Json json = parser.value();
    parser.skip_space();
    if (!parser.rest.empty()) parser.fail();
    return json;
}

inline std::string Json::quote(std::string_view text) {
    std::string quoted = "\"";
    for (char c : text) {
        if (static_cast<unsigned char>(c) < 0x20) {
            quoted += c < 0x10 ? "\\u000" : "\\u001";
            quoted += "0123456789abcdef"[c & 0xf];
        } else {
            if (c == '"' || c == '\\') quoted += '\\';
            quoted += c;
        }
    }
    return quoted + '"';
}
