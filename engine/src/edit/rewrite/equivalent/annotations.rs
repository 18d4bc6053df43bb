//! Adds an annotation that means nothing, or swaps one for another that means the same.

use super::places::fresh;
use super::{Code, Draft, Rewrite, Rule, form};
use crate::source::kinds::*;

pub const ON_DECLARATION: Rule =
    form("on-declaration", "The declaration has an annotation that nothing reads.", on_declaration);
pub const ON_TYPE: Rule = form("on-type", "The type has an annotation that nothing reads.", on_type);
pub const QUALIFY: Rule = form("qualify", "The annotation is written with its package.", qualify);
pub const NAME_VALUE: Rule = form("name-value", "The annotation's only element is written with its name.", name_value);
const OTHER_LIBRARY: Rule =
    form("other-library", "The annotation is another library's, with the same documented meaning.", |_| None);

/// Each family's members annotate declarations, mean the same, and generate no code. JSR 305's `Nullable` is absent:
/// it means "unknown".
const FAMILIES: &[&[&str]] = &[
    &[
        "javax.annotation.Nonnull",
        "jakarta.annotation.Nonnull",
        "edu.umd.cs.findbugs.annotations.NonNull",
        "org.jetbrains.annotations.NotNull",
        "org.springframework.lang.NonNull",
        "androidx.annotation.NonNull",
    ],
    &[
        "javax.annotation.CheckForNull",
        "edu.umd.cs.findbugs.annotations.CheckForNull",
        "org.jetbrains.annotations.Nullable",
        "org.springframework.lang.Nullable",
        "androidx.annotation.Nullable",
    ],
    &[
        "javax.annotation.CheckReturnValue",
        "edu.umd.cs.findbugs.annotations.CheckReturnValue",
        "com.google.errorprone.annotations.CheckReturnValue",
    ],
    &[
        "com.google.common.annotations.VisibleForTesting",
        "org.jetbrains.annotations.VisibleForTesting",
        "androidx.annotation.VisibleForTesting",
    ],
    &["javax.annotation.concurrent.Immutable", "net.jcip.annotations.Immutable"],
    &["javax.annotation.concurrent.ThreadSafe", "net.jcip.annotations.ThreadSafe"],
    &["javax.annotation.concurrent.NotThreadSafe", "net.jcip.annotations.NotThreadSafe"],
];

/// The annotations that can stand for another, where a project has them on its class path.
pub fn library_annotations() -> impl Iterator<Item = &'static str> {
    FAMILIES.iter().copied().flatten().copied()
}

fn on_declaration(declaration: Code) -> Option<Rewrite> {
    let separator = match declaration.kind() {
        CLASS_DECLARATION | INTERFACE_DECLARATION | ENUM_DECLARATION | RECORD_DECLARATION => "\n",
        METHOD_DECLARATION | CONSTRUCTOR_DECLARATION | FIELD_DECLARATION => "\n",
        LOCAL_VARIABLE_DECLARATION | FORMAL_PARAMETER | CATCH_FORMAL_PARAMETER => " ",
        _ => return None,
    };
    mark(&ON_DECLARATION, declaration, separator, "")
}

fn on_type(ty: Code) -> Option<Rewrite> {
    let whole = ty.of(TYPE_IDENTIFIER)?.parent().filter(|it| it.is(GENERIC_TYPE)).unwrap_or(ty);
    let takes_one = matches!(
        whole.parent()?.kind(),
        OBJECT_CREATION_EXPRESSION | CAST_EXPRESSION | TYPE_ARGUMENTS | SUPERCLASS | TYPE_LIST | THROWS
    );
    let target = "@java.lang.annotation.Target(java.lang.annotation.ElementType.TYPE_USE)\n";
    (takes_one && ty.facts().release >= 8).then(|| mark(&ON_TYPE, ty, " ", target))?
}

/// The annotation is declared at the file's end, and reflection does not see it.
fn mark(rule: &Rule, site: Code, separator: &str, target: &str) -> Option<Rewrite> {
    let file = site.context.file;
    // It shares its package with other files' classes, which a plain name could hide.
    let name = fresh(site, "MeaninglessMark");
    let mut draft = Draft::new(rule, site);
    draft.replace_range(site.start()..site.start(), format!("@{name}{separator}"));
    let end = file.text().len();
    draft.replace_range(end..end, format!("\n{target}@interface {name} {{\n}}\n"));
    draft.finish()
}

fn qualify(annotation: Code) -> Option<Rewrite> {
    let (name, qualified) =
        named(annotation).filter(|(name, qualified)| name.is(IDENTIFIER) && qualified.contains('.'))?;
    QUALIFY.replace_range(annotation, name.range(), qualified)
}

fn name_value(annotation: Code) -> Option<Rewrite> {
    let value = annotation.of(ANNOTATION)?.field("arguments")?.only_child().filter(|it| !it.is(ELEMENT_VALUE_PAIR))?;
    NAME_VALUE.replace_range(annotation, value.range(), format!("value = {value}"))
}

pub fn swaps(annotation: Code, available: &[&str]) -> Vec<Rewrite> {
    let Some((name, qualified)) = annotation.of(MARKER_ANNOTATION).and_then(named) else { return Vec::new() };
    let family = FAMILIES.iter().filter(|family| family.contains(&&*qualified)).copied().flatten();
    let swap = |other: &&str| {
        let mut draft = Draft::new(&OTHER_LIBRARY, annotation);
        let written = draft.import(other);
        draft.replace(name, written);
        draft.finish()
    };
    family.filter(|other| **other != qualified && available.contains(other)).filter_map(swap).collect()
}

/// An annotation's name as written, and in full.
fn named(annotation: Code<'_>) -> Option<(Code<'_>, String)> {
    let name = annotation.field("name").filter(|_| annotation.is_any(ANNOTATIONS))?;
    Some((name, name.ty()?.erased.replace('$', ".")))
}
