//! Reads the worker's replies so that an unknown or a missing field is an error, even an optional one.
//!
//! The types carry no attribute for this, so those that are also read from users' files stay lenient there. Serde
//! buffers what is flattened or tagged, and hides it from this reader; the contract test covers those fields.

use serde::de::value::{MapAccessDeserializer, MapDeserializer, SeqDeserializer};
use serde::de::{DeserializeOwned, Error as _, IntoDeserializer, Visitor};
use serde::{Deserializer, forward_to_deserialize_any};
use serde_json::{Error, Map, Result, Value};

type Names = &'static [&'static str];

pub fn from_value_strictly<T: DeserializeOwned>(value: Value) -> Result<T> {
    T::deserialize(Strict(value))
}

struct Strict(Value);

/// JSON has only strings for keys, even where a map's keys are numbers.
struct Key(String);

fn entries<'de>(object: Map<String, Value>) -> MapDeserializer<'de, impl Iterator<Item = (Key, Strict)>, Error> {
    MapDeserializer::new(object.into_iter().map(|(key, value)| (Key(key), Strict(value))))
}

impl<'de> Deserializer<'de> for Strict {
    type Error = Error;

    fn deserialize_any<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value> {
        match self.0 {
            Value::Array(items) => SeqDeserializer::new(items.into_iter().map(Strict)).deserialize_any(visitor),
            Value::Object(object) => entries(object).deserialize_any(visitor),
            scalar => scalar.deserialize_any(visitor),
        }
    }

    fn deserialize_struct<V: Visitor<'de>>(self, name: &str, fields: Names, visitor: V) -> Result<V::Value> {
        if let Value::Object(object) = &self.0 {
            if let Some(unknown) = object.keys().find(|key| !fields.contains(&key.as_str())) {
                return Err(Error::custom(format!("{name} has no field `{unknown}`")));
            }
            if let Some(missing) = fields.iter().find(|field| !object.contains_key(**field)) {
                return Err(Error::custom(format!("{name} needs the field `{missing}`")));
            }
        }
        self.deserialize_any(visitor)
    }

    fn deserialize_option<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value> {
        if self.0.is_null() { visitor.visit_none() } else { visitor.visit_some(self) }
    }

    fn deserialize_newtype_struct<V: Visitor<'de>>(self, _: &str, visitor: V) -> Result<V::Value> {
        visitor.visit_newtype_struct(self)
    }

    fn deserialize_enum<V: Visitor<'de>>(self, name: &'static str, variants: Names, visitor: V) -> Result<V::Value> {
        match self.0 {
            Value::Object(object) => visitor.visit_enum(MapAccessDeserializer::new(entries(object))),
            other => other.deserialize_enum(name, variants, visitor),
        }
    }

    forward_to_deserialize_any! {
        bool i8 i16 i32 i64 u8 u16 u32 u64 f32 f64 char str string bytes byte_buf unit unit_struct seq tuple
        tuple_struct map identifier ignored_any
    }
}

impl<'de> Deserializer<'de> for Key {
    type Error = Error;

    fn deserialize_any<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value> {
        visitor.visit_string(self.0)
    }

    fn deserialize_u64<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value> {
        visitor.visit_u64(self.0.parse().map_err(Error::custom)?)
    }

    forward_to_deserialize_any! {
        bool i8 i16 i32 i64 u8 u16 u32 f32 f64 char str string bytes byte_buf option unit unit_struct newtype_struct
        seq tuple tuple_struct map struct enum identifier ignored_any
    }
}

impl IntoDeserializer<'_, Error> for Strict {
    type Deserializer = Strict;

    fn into_deserializer(self) -> Strict {
        self
    }
}

impl IntoDeserializer<'_, Error> for Key {
    type Deserializer = Key;

    fn into_deserializer(self) -> Key {
        self
    }
}

#[cfg(test)]
mod tests {
    use std::collections::BTreeMap;

    use serde::Deserialize;
    use serde_json::json;

    use super::*;

    #[derive(Debug, PartialEq, Deserialize)]
    struct Inner {
        note: Option<String>,
    }

    #[derive(Debug, PartialEq, Deserialize)]
    enum Choice {
        Bare,
        With(Inner),
    }

    fn read(choice: Value) -> Result<BTreeMap<usize, Vec<Option<Choice>>>> {
        from_value_strictly(json!({"7": [null, "Bare", {"With": choice}]}))
    }

    #[test]
    fn a_reply_that_breaks_the_contract_is_refused_at_any_depth() {
        let expected = vec![None, Some(Choice::Bare), Some(Choice::With(Inner { note: None }))];
        assert_eq!(read(json!({"note": null})).unwrap(), BTreeMap::from([(7, expected)]));
        assert_eq!(read(json!({})).unwrap_err().to_string(), "Inner needs the field `note`");
        assert_eq!(read(json!({"note": "", "nose": 1})).unwrap_err().to_string(), "Inner has no field `nose`");
    }
}
