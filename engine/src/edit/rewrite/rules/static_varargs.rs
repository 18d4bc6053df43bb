//! Constant variable arguments become an array constant.

use itertools::Itertools;

use super::static_constant::is_only_read;
use crate::edit::rewrite::{Code, Draft, Rewrite, Rule, names};
use crate::source::kinds::*;

pub const RULE: Rule = Rule {
    name: "static-varargs",
    why: "Builds the array of constant arguments once, not on every call. The method called only reads it.",
    cues: &[","],
    find,
};

/// The JIT compiler does well enough with shorter arrays.
const MIN_LENGTH: usize = 3;
const MAX_NAME_LENGTH: usize = 30;

fn find(code: Code) -> Option<Rewrite> {
    let call = code.call().filter(|it| it.method.varargs)?;
    let values = call.arguments.get(call.method.parameters.len() - 1..).filter(|it| it.len() >= MIN_LENGTH)?;
    let parameter = call.parameter(call.method.parameters.len() - 1)?;
    let element = &code.facts()[parameter.ty().element?];
    let class = code.ancestors().filter(|it| !it.is(PROGRAM)).last()?.range();
    let namesakes = code.facts().symbols().filter(|(_, it)| it.name == call.name());
    let is_overloaded =
        namesakes.filter_map(|(_, it)| it.site.as_ref()).filter(|it| class.contains(&it.start)).count() > 1;
    let is_constant = |value: &Code| value.constant().is_some() && value.has_type(&element.erased);
    if is_overloaded || !values.iter().all(is_constant) || !parameter.uses().into_iter().all(is_only_read) {
        return None;
    }

    let mut draft = Draft::new(&RULE, code);
    let (home, ty) = (draft.home()?, draft.type_name(parameter.ty())?);
    let entries: Option<Vec<_>> = values.iter().map(|&it| home.relocated(it)).collect();
    let spelt = values.iter().map(|it| it.text().trim_matches(['"', '\'']).to_uppercase()).join("_");
    let is_spelt = spelt.len() <= MAX_NAME_LENGTH
        && spelt.starts_with(char::is_alphabetic)
        && spelt.split('_').all(|word| !word.is_empty() && word.chars().all(|c| c.is_ascii_alphanumeric()));
    let name =
        if is_spelt { spelt } else { format!("{}_{}", names::topic(code), names::constant_case(parameter.name())) };
    let comment = format!("Arguments that {} passes to {}.", names::method_name(code), call.name());
    let constant = draft.add(home.constant(&name, &comment, &ty, &format!("{{ {} }}", entries?.join(", "))));
    draft.replace_range(values[0].start()..values.last()?.end(), constant);
    draft.finish()
}

#[cfg(test)]
mod tests {
    use crate::edit::rewrite::examples::{Example::*, check};

    #[test]
    fn examples() {
        check(
            &super::RULE,
            &[
                Proved(
                    r#"static boolean f(String s) { return isAny(s, "a", "b", "ab"); }
                   static boolean isAny(String s, String... all) {
                       for (String x : all) if (x.equals(s)) return true; return false;
                   }"#,
                    r#"private static final String[] A_B_AB = { "a", "b", "ab" };
                   static boolean f(String s) { return isAny(s, A_B_AB); }
                   static boolean isAny(String s, String... all) {
                       for (String x : all) if (x.equals(s)) return true; return false;
                   }"#,
                ),
                Trap("int f() { return g(1, 2, 3); } static int g(int... all) { return all[0]++; }"),
                Trap("int[] f() { return g(1, 2, 3); } static int[] g(int... all) { return all; }"),
                Trap("int f() { return g(1, 2, 3); } int g(int... all) { return all[0]; }"),
                Trap("int f(int i) { return g(1, 2, i); } static int g(int... all) { return all[0]; }"),
            ],
        );
    }
}
