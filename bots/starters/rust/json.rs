//! A small, complete JSON reader, and the quoting that a reply needs.

use std::ops::Index;

/// One JSON value. A missing field or the wrong type panics, so that a typo shows in the log.
#[derive(Clone, Debug, Default, PartialEq)]
pub enum Json {
    #[default]
    Null,
    Boolean(bool),
    Number(f64),
    Text(String),
    List(Vec<Json>),
    Object(Vec<(String, Json)>),
}

impl Json {
    pub fn parse(source: &str) -> Result<Json, String> {
        let mut parser = Parser { rest: source };
        match parser.value() {
            Some(json) if parser.rest.trim().is_empty() => Ok(json),
            _ => Err(format!("JSON: cannot read {:?}", parser.rest)),
        }
    }

    /// An object's field, if it has one of this name.
    pub fn get(&self, key: &str) -> Option<&Json> {
        match self {
            Json::Object(fields) => fields.iter().rfind(|f| f.0 == key).map(|f| &f.1),
            _ => None,
        }
    }

    #[track_caller]
    pub fn boolean(&self) -> bool {
        match self {
            Json::Boolean(value) => *value,
            _ => panic!("JSON: {self:?} is not true or false"),
        }
    }

    #[track_caller]
    pub fn number(&self) -> f64 {
        match self {
            Json::Number(value) => *value,
            _ => panic!("JSON: {self:?} is not a number"),
        }
    }

    #[track_caller]
    pub fn integer(&self) -> i64 {
        self.number() as i64
    }

    #[track_caller]
    pub fn text(&self) -> &str {
        match self {
            Json::Text(value) => value,
            _ => panic!("JSON: {self:?} is not a string"),
        }
    }

    #[track_caller]
    pub fn items(&self) -> &[Json] {
        match self {
            Json::List(items) => items,
            _ => panic!("JSON: {self:?} is not a list"),
        }
    }

    /// A list of strings, such as a hand.
    #[track_caller]
    pub fn texts(&self) -> Vec<String> {
        self.items().iter().map(|item| item.text().into()).collect()
    }
}

impl Index<&str> for Json {
    type Output = Json;

    #[track_caller]
    fn index(&self, key: &str) -> &Json {
        match self.get(key) {
            Some(field) => field,
            None => panic!("JSON: no field {key:?} in {self:?}"),
        }
    }
}

impl Index<usize> for Json {
    type Output = Json;

    #[track_caller]
    fn index(&self, index: usize) -> &Json {
        &self.items()[index]
    }
}

/// The text as a JSON string.
pub fn quote(text: &str) -> String {
    let mut quoted = String::from('"');
    for c in text.chars() {
        match c {
            '"' | '\\' => quoted.extend(['\\', c]),
            '\0'..='\x1f' => quoted += &format!("\\u{:04x}", c as u32),
            _ => quoted.push(c),
        }
    }
    quoted + "\""
}

/// Each method returns None where the text is not what it reads.
struct Parser<'a> {
    rest: &'a str,
}

impl Parser<'_> {
    fn take(&mut self, token: &str) -> Option<()> {
        self.rest = self.rest.trim_start().strip_prefix(token)?;
        Some(())
    }

    fn next_char(&mut self) -> Option<char> {
        let c = self.rest.chars().next()?;
        self.rest = &self.rest[c.len_utf8()..];
        Some(c)
    }

    fn value(&mut self) -> Option<Json> {
        self.rest = self.rest.trim_start();
        match self.rest.chars().next()? {
            '"' => self.string().map(Json::Text),
            '{' => self.sequence("{", Self::field, "}").map(Json::Object),
            '[' => self.sequence("[", Self::value, "]").map(Json::List),
            't' => self.take("true").map(|()| Json::Boolean(true)),
            'f' => self.take("false").map(|()| Json::Boolean(false)),
            'n' => self.take("null").map(|()| Json::Null),
            _ => self.number().map(Json::Number),
        }
    }

    fn sequence<T>(
        &mut self,
        open: &str,
        item: fn(&mut Self) -> Option<T>,
        close: &str,
    ) -> Option<Vec<T>> {
        self.take(open)?;
        let mut items = Vec::new();
        while self.take(close).is_none() {
            if !items.is_empty() {
                self.take(",")?;
            }
            items.push(item(self)?);
        }
        Some(items)
    }

    fn field(&mut self) -> Option<(String, Json)> {
        let key = self.string()?;
        self.take(":")?;
        Some((key, self.value()?))
    }

    fn number(&mut self) -> Option<f64> {
        let end = self.rest.find(|c| !"0123456789+-.eE".contains(c));
        let (digits, rest) = self.rest.split_at(end.unwrap_or(self.rest.len()));
        self.rest = rest;
        digits.parse().ok()
    }

    fn string(&mut self) -> Option<String> {
        self.take("\"")?;
        let mut text = String::new();
        loop {
            match self.next_char()? {
                '"' => return Some(text),
                '\\' => text.push(self.escaped()?),
                c => text.push(c),
            }
        }
    }

    fn escaped(&mut self) -> Option<char> {
        match self.next_char()? {
            'b' => Some('\x08'),
            'f' => Some('\x0c'),
            'n' => Some('\n'),
            'r' => Some('\r'),
            't' => Some('\t'),
            'u' => self.code_point(),
            c @ ('"' | '\\' | '/') => Some(c),
            _ => None,
        }
    }

    /// A char cannot hold half of a surrogate pair, so a lone half becomes U+FFFD.
    fn code_point(&mut self) -> Option<char> {
        let mut code = self.hex()?;
        if let (0xd800..=0xdbff, Some(rest)) = (code, self.rest.strip_prefix("\\u")) {
            let mut ahead = Parser { rest };
            if let low @ 0xdc00..=0xdfff = ahead.hex()? {
                code = 0x10000 + ((code - 0xd800) << 10) + (low - 0xdc00);
                self.rest = ahead.rest;
            }
        }
        Some(char::from_u32(code).unwrap_or(char::REPLACEMENT_CHARACTER))
    }

    fn hex(&mut self) -> Option<u32> {
        (0..4).try_fold(0, |code, _| {
            Some(code * 16 + self.next_char()?.to_digit(16)?)
        })
    }
}
