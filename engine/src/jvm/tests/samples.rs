//! Makes sample messages from the engine's source, so that a new operation or field needs no sample written for it.
//!
//! Requests borrow their fields and most are private, so only the source shows the shape of them all. Together, the
//! samples of a type fill each option and collection, and take each variant of each enum.

use std::collections::HashMap;
use std::fs;
use std::path::PathBuf;

use heck::{ToLowerCamelCase, ToShoutySnakeCase};
use itertools::Itertools;
use serde_json::{Map, Value, json};
use syn::punctuated::Punctuated;
use syn::{Attribute, Expr, ExprLit, Fields, GenericArgument, ImplItem, Item, Lit, Meta, PathArguments, Token, Type};

/// It is valid as a name, as a path and as Base64.
const TEXT: &str = "text";

pub struct Operation {
    pub name: String,
    pub requests: Vec<Value>,
    pub replies: Vec<Value>,
}

pub struct Sources(Vec<File>);

struct File {
    path: String,
    items: Vec<Item>,
}

/// Where a type is named, and the types that enclose it there.
#[derive(Clone)]
struct Place<'s> {
    sources: &'s Sources,
    file: &'s File,
    enclosing: Vec<&'s Item>,
}

impl Sources {
    pub fn read(paths: &[PathBuf]) -> Sources {
        let read = |path: &PathBuf| {
            let text = fs::read_to_string(path).unwrap();
            let is_relevant = ["erialize", "Request for", "pub type"].iter().any(|word| text.contains(word));
            is_relevant.then(|| File { path: path.display().to_string(), items: syn::parse_file(&text).unwrap().items })
        };
        Sources(paths.iter().filter_map(read).collect())
    }

    pub fn operations(&self) -> Vec<Operation> {
        let operation = |file: &File, item: &Item| {
            let Item::Impl(block) = item else { return None };
            let name = block.items.iter().find_map(|item| match item {
                ImplItem::Const(constant) if constant.ident == "OPERATION" => string(&constant.expr),
                _ => None,
            })?;
            let reply = block.items.iter().find_map(|item| match item {
                ImplItem::Type(reply) => Some(&reply.ty),
                _ => None,
            })?;
            let place = Place { sources: self, file, enclosing: Vec::new() };
            Some(Operation { name, requests: place.samples(&block.self_ty), replies: place.samples(reply) })
        };
        self.0.iter().flat_map(|file| file.items.iter().filter_map(|item| operation(file, item))).collect()
    }
}

impl<'s> Place<'s> {
    /// A type that holds itself has no samples at the second level, which ends the recursion.
    fn samples(&self, ty: &Type) -> Vec<Value> {
        match ty {
            Type::Reference(reference) => self.samples(&reference.elem),
            Type::Slice(slice) => self.list(&slice.elem),
            Type::Array(array) => {
                let Expr::Lit(ExprLit { lit: Lit::Int(length), .. }) = &array.len else { panic!("a length is named") };
                self.tuples(vec![&*array.elem; length.base10_parse().unwrap()])
            }
            Type::Tuple(tuple) if tuple.elems.is_empty() => vec![Value::Null],
            Type::Tuple(tuple) => self.tuples(tuple.elems.iter().collect()),
            Type::Path(path) if path.path.segments[0].ident == "serde_json" => vec![Value::Null],
            Type::Path(path) => {
                let last = path.path.segments.last().unwrap();
                self.named(&last.ident.to_string(), &type_arguments(&last.arguments))
            }
            _ => panic!("{} has a kind of type that cannot be sampled", self.file.path),
        }
    }

    fn named(&self, name: &str, arguments: &[&Type]) -> Vec<Value> {
        match (name, arguments) {
            ("bool", _) => vec![json!(true)],
            ("u8" | "u16" | "u32" | "u64" | "u128" | "usize" | "i32" | "i64" | "f32" | "f64", _) => vec![json!(1)],
            ("str" | "String" | "Path" | "PathBuf" | "Bytes", _) => vec![json!(TEXT)],
            ("Range", _) => vec![json!({"start": 1, "end": 1})],
            ("Arc" | "Box" | "Cow", [inner]) => self.samples(inner),
            ("Option", [inner]) => Some(self.samples(inner)).filter(|it| !it.is_empty()).unwrap_or(vec![Value::Null]),
            ("Vec" | "HashSet" | "BTreeSet", [item]) => self.list(item),
            ("HashMap" | "BTreeMap", [_, value]) => {
                let values = self.samples(value).into_iter().enumerate();
                vec![Value::Object(values.map(|(key, value)| (key.to_string(), value)).collect())]
            }
            _ => self.declared(name),
        }
    }

    fn list(&self, item: &Type) -> Vec<Value> {
        vec![Value::Array(self.samples(item))]
    }

    fn tuples(&self, parts: Vec<&Type>) -> Vec<Value> {
        rows(&parts.into_iter().map(|part| self.samples(part)).collect_vec()).into_iter().map(Value::Array).collect()
    }

    fn declared(&self, name: &str) -> Vec<Value> {
        let (file, item) = self.resolve(name);
        if self.enclosing.iter().any(|outer| std::ptr::eq(*outer, item)) {
            return Vec::new();
        }
        let inside = Place { sources: self.sources, file, enclosing: [&self.enclosing[..], &[item]].concat() };
        match item {
            Item::Type(alias) => inside.samples(&alias.ty),
            Item::Struct(item) => {
                let serde = serde_options(&item.attrs);
                match ["from", "try_from", "into"].iter().find_map(|option| serde.get(*option)) {
                    Some(other) => inside.samples(&syn::parse_str(other).unwrap()),
                    None => inside.fields(&item.fields, serde.get("rename_all")),
                }
            }
            Item::Enum(item) => {
                item.variants.iter().flat_map(|it| inside.variant(it, &serde_options(&item.attrs))).collect()
            }
            _ => unreachable!(),
        }
    }

    fn variant(&self, variant: &syn::Variant, serde: &HashMap<String, String>) -> Vec<Value> {
        let own = serde_options(&variant.attrs);
        let name = wire_name(&variant.ident.to_string(), &own, serde.get("rename_all"));
        let contents = self.fields(&variant.fields, own.get("rename_all").or(serde.get("rename_all_fields")));
        let tagged = |mut content: Value| match (serde.get("tag"), &variant.fields) {
            _ if serde.contains_key("untagged") => content,
            (Some(tag), _) => {
                content[tag] = json!(name);
                content
            }
            (None, Fields::Unit) => json!(name),
            (None, _) => json!({&name: content}),
        };
        // The variant that stands for all other names is itself never sent.
        let is_sent = !own.contains_key("skip") && !own.contains_key("other");
        contents.into_iter().filter(|_| is_sent).map(tagged).collect()
    }

    fn fields(&self, fields: &Fields, rename_all: Option<&String>) -> Vec<Value> {
        match fields {
            Fields::Unit => return vec![Value::Null],
            Fields::Unnamed(only) if only.unnamed.len() == 1 => return self.samples(&only.unnamed[0].ty),
            Fields::Unnamed(_) => return self.tuples(fields.iter().map(|field| &field.ty).collect()),
            Fields::Named(_) => {}
        }
        let sent = fields.iter().map(|field| (field, serde_options(&field.attrs)));
        let sent = sent.filter(|(_, serde)| !serde.contains_key("skip") && !serde.contains_key("skip_deserializing"));
        let columns = sent.map(|(field, serde)| {
            let name = wire_name(&field.ident.as_ref().unwrap().to_string(), &serde, rename_all);
            let entry = |value: Value| if serde.contains_key("flatten") { value } else { json!({&name: value}) };
            self.samples(&field.ty).into_iter().map(entry).collect_vec()
        });
        let merged = |row: Vec<Value>| row.iter().flat_map(|it| it.as_object().unwrap().clone()).collect::<Map<_, _>>();
        rows(&columns.collect_vec()).into_iter().map(|row| Value::Object(merged(row))).collect()
    }

    /// Of the types with a name, takes this file's, or that in the module from which it is imported, or the nearest.
    fn resolve(&self, name: &str) -> (&'s File, &'s Item) {
        let declares = |item: &&Item| match item {
            Item::Struct(item) => item.ident == name && derives_serde(&item.attrs),
            Item::Enum(item) => item.ident == name && derives_serde(&item.attrs),
            Item::Type(item) => item.ident == name,
            _ => false,
        };
        let import = self.file.items.iter().find_map(|item| match item {
            Item::Use(import) => modules_of(name, &import.tree),
            _ => None,
        });
        let closeness = |(file, _): &(&File, &Item)| {
            let parts = file.path.split(['/', '\\', '.']);
            let imported = parts.filter(|part| import.iter().flatten().any(|module| module == part)).count();
            let shared = file.path.bytes().zip(self.file.path.bytes()).take_while(|(one, other)| one == other).count();
            (file.path == self.file.path, imported, shared, usize::MAX - file.path.len())
        };
        let candidates = self.sources.0.iter().filter_map(|file| Some((file, file.items.iter().find(declares)?)));
        candidates.max_by_key(closeness).unwrap_or_else(|| panic!("cannot sample {name} in {}", self.file.path))
    }
}

/// Gives as many rows as the longest column has values. Shorter columns start again.
fn rows(columns: &[Vec<Value>]) -> Vec<Vec<Value>> {
    let count = if columns.iter().any(Vec::is_empty) { 0 } else { columns.iter().map(Vec::len).max().unwrap_or(1) };
    (0..count).map(|row| columns.iter().map(|column| column[row % column.len()].clone()).collect()).collect()
}

fn modules_of(name: &str, tree: &syn::UseTree) -> Option<Vec<String>> {
    match tree {
        syn::UseTree::Path(path) => Some([modules_of(name, &path.tree)?, vec![path.ident.to_string()]].concat()),
        syn::UseTree::Group(group) => group.items.iter().find_map(|tree| modules_of(name, tree)),
        syn::UseTree::Name(last) => (last.ident == name).then(Vec::new),
        _ => None,
    }
}

fn type_arguments(arguments: &PathArguments) -> Vec<&Type> {
    let PathArguments::AngleBracketed(arguments) = arguments else { return Vec::new() };
    arguments.args.iter().filter_map(|it| if let GenericArgument::Type(ty) = it { Some(ty) } else { None }).collect()
}

fn wire_name(name: &str, serde: &HashMap<String, String>, rename_all: Option<&String>) -> String {
    serde.get("rename").cloned().unwrap_or_else(|| match rename_all.map(String::as_str) {
        None => name.to_owned(),
        Some("camelCase") => name.to_lower_camel_case(),
        Some("lowercase") => name.to_lowercase(),
        Some("UPPERCASE") => name.to_uppercase(),
        Some("SCREAMING_SNAKE_CASE") => name.to_shouty_snake_case(),
        Some(other) => panic!("cannot sample names in {other}"),
    })
}

fn derives_serde(attributes: &[Attribute]) -> bool {
    options(attributes, "derive").keys().any(|name| name == "Serialize" || name == "Deserialize")
}

fn serde_options(attributes: &[Attribute]) -> HashMap<String, String> {
    options(attributes, "serde")
}

fn options(attributes: &[Attribute], name: &str) -> HashMap<String, String> {
    let lists = attributes.iter().filter(|attribute| attribute.path().is_ident(name));
    let items = lists.flat_map(|list| list.parse_args_with(Punctuated::<Meta, Token![,]>::parse_terminated).unwrap());
    let value = |item: &Meta| item.require_name_value().ok().and_then(|it| string(&it.value)).unwrap_or_default();
    items.map(|item| (item.path().segments.last().unwrap().ident.to_string(), value(&item))).collect()
}

fn string(expression: &Expr) -> Option<String> {
    if let Expr::Lit(ExprLit { lit: Lit::Str(text), .. }) = expression { Some(text.value()) } else { None }
}
