import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** One JSON value. A missing field or the wrong type throws, so that a typo shows in the log. */
final class Json {
    private final Object value; // null, Boolean, Double, String, Json[] or a Map from String to Json

    private Json(Object value) {
        this.value = value;
    }

    static Json parse(String source) {
        Parser parser = new Parser(source);
        Json json = parser.value();
        parser.skipSpace();
        if (parser.at < source.length()) throw parser.failure();
        return json;
    }

    /** The text as a JSON string. */
    static String quote(String text) {
        StringBuilder quoted = new StringBuilder("\"");
        for (char c : text.toCharArray()) {
            if (c < 0x20) quoted.append(String.format("\\u%04x", (int) c));
            else if (c == '"' || c == '\\') quoted.append('\\').append(c);
            else quoted.append(c);
        }
        return quoted.append('"').toString();
    }

    boolean isNull() {
        return value == null;
    }

    boolean bool() {
        return as(Boolean.class, "true or false");
    }

    double number() {
        return as(Double.class, "a number");
    }

    int integer() {
        return (int) number();
    }

    String text() {
        return as(String.class, "a string");
    }

    List<Json> items() {
        return List.of(as(Json[].class, "a list"));
    }

    /** A list of strings, such as a hand. */
    List<String> texts() {
        List<String> texts = new ArrayList<>();
        for (Json item : items()) texts.add(item.text());
        return texts;
    }

    boolean has(String key) {
        return value instanceof Map<?, ?> fields && fields.containsKey(key);
    }

    Json get(String key) {
        if (!has(key)) throw new IllegalArgumentException("JSON: no field " + quote(key) + " in " + this);
        return (Json) ((Map<?, ?>) value).get(key);
    }

    Json get(int index) {
        return as(Json[].class, "a list")[index];
    }

    /** A form for the log, which is not JSON. */
    @Override
    public String toString() {
        return String.valueOf(value instanceof Json[] ? items() : value);
    }

    private <T> T as(Class<T> type, String name) {
        if (!type.isInstance(value)) throw new IllegalStateException("JSON: " + this + " is not " + name);
        return type.cast(value);
    }

    private static final class Parser {
        private final String source;
        private int at;

        Parser(String source) {
            this.source = source;
        }

        Json value() {
            if (accept("\"")) return new Json(restOfString());
            if (accept("{")) return new Json(restOfObject());
            if (accept("[")) return new Json(restOfList());
            if (accept("true")) return new Json(true);
            if (accept("false")) return new Json(false);
            if (accept("null")) return new Json(null);
            int start = at;
            skip("0123456789+-.eE");
            if (at == start) throw failure();
            return new Json(Double.valueOf(source.substring(start, at)));
        }

        Map<String, Json> restOfObject() {
            Map<String, Json> fields = new LinkedHashMap<>();
            while (!accept("}")) {
                if (!fields.isEmpty()) require(",");
                require("\"");
                String key = restOfString();
                require(":");
                fields.put(key, value());
            }
            return fields;
        }

        Json[] restOfList() {
            List<Json> items = new ArrayList<>();
            while (!accept("]")) {
                if (!items.isEmpty()) require(",");
                items.add(value());
            }
            return items.toArray(new Json[0]);
        }

        String restOfString() {
            StringBuilder text = new StringBuilder();
            for (char c; (c = next()) != '"'; ) text.append(c == '\\' ? escaped() : c);
            return text.toString();
        }

        // Java's strings are UTF-16, so the halves of a surrogate pair join by themselves.
        char escaped() {
            char c = next();
            if (c == 'u') {
                char[] digits = {next(), next(), next(), next()};
                return (char) Integer.parseUnsignedInt(new String(digits), 16);
            }
            int index = "\"\\/bfnrt".indexOf(c);
            if (index < 0) throw failure();
            return "\"\\/\b\f\n\r\t".charAt(index);
        }

        char next() {
            if (at == source.length()) throw failure();
            return source.charAt(at++);
        }

        void skip(String allowed) {
            while (at < source.length() && allowed.indexOf(source.charAt(at)) >= 0) at++;
        }

        void skipSpace() {
            skip(" \t\r\n");
        }

        boolean accept(String token) {
            skipSpace();
            if (!source.startsWith(token, at)) return false;
            at += token.length();
            return true;
        }

        void require(String token) {
            if (!accept(token)) throw failure();
        }

        IllegalArgumentException failure() {
            return new IllegalArgumentException("JSON: cannot read character " + at + " of " + source);
        }
    }
}
