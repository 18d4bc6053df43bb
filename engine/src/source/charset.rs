//! Java's charsets, as far as a line-based patch can be written in them.

use encoding_rs::{Encoding, mem};

use crate::{Error, Result};

#[derive(Clone, Copy)]
pub enum Charset {
    // The web's tables read these two as windows-1252, and Java does not.
    Ascii,
    Latin1,
    Other(&'static Encoding),
}

impl Charset {
    pub fn named(java_name: &str) -> Result<Charset> {
        let name = java_name.trim().to_ascii_lowercase();
        let squeezed = name.replace(['-', '_'], "");
        let label = match squeezed.as_str() {
            "usascii" | "ascii" | "ansix3.41968" | "646" => return Ok(Charset::Ascii),
            "iso88591" | "88591" | "latin1" | "l1" | "cp819" => return Ok(Charset::Latin1),
            "ms936" | "cp936" => "gbk",
            "ms949" | "cp949" | "euckr" => "euc-kr",
            "ms950" | "cp950" => "big5",
            "cp932" => "ms932",
            "eucjp" => "euc-jp",
            _ => &name,
        };
        [label, &squeezed]
            .into_iter()
            .find_map(|label| Encoding::for_label(label.as_bytes()))
            .filter(|encoding| encoding.is_ascii_compatible())
            .map(Charset::Other)
            .ok_or_else(|| {
                Error::Input(format!("the source encoding `{java_name}` is not supported. Save the sources as UTF-8."))
            })
    }

    pub fn name(self) -> &'static str {
        match self {
            Charset::Ascii => "US-ASCII",
            Charset::Latin1 => "ISO-8859-1",
            Charset::Other(encoding) => encoding.name(),
        }
    }

    /// The text, if encoding it gives the same bytes back.
    pub fn decode(self, bytes: &[u8]) -> Option<String> {
        let text = match self {
            Charset::Ascii | Charset::Latin1 => mem::decode_latin1(bytes),
            Charset::Other(encoding) => encoding.decode_without_bom_handling_and_without_replacement(bytes)?,
        };
        (self.encode_exactly(&text)? == bytes).then(|| text.into_owned())
    }

    pub fn encode(self, text: &str) -> Vec<u8> {
        let escape = |c: char| c.encode_utf16(&mut [0; 2]).iter().map(|unit| format!("\\u{unit:04x}")).collect();
        let encode_char =
            |c: char| self.encode_exactly(&c.to_string()).unwrap_or_else(|| String::into_bytes(escape(c)));
        self.encode_exactly(text).unwrap_or_else(|| text.chars().flat_map(encode_char).collect())
    }

    fn encode_exactly(self, text: &str) -> Option<Vec<u8>> {
        match self {
            Charset::Ascii => text.is_ascii().then(|| text.into()),
            Charset::Latin1 => mem::is_str_latin1(text).then(|| mem::encode_latin1_lossy(text).into_owned()),
            Charset::Other(encoding) => {
                let (bytes, _, lossy) = encoding.encode(text);
                (!lossy).then(|| bytes.into_owned())
            }
        }
    }
}
