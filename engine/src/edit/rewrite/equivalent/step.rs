//! One transformation at one place.

use std::ops::Range;

use super::{Code, Piece, Rewrite, Trace, Transformation};
use crate::edit::rewrite::output::imports;
use crate::edit::rewrite::template::Change;
use crate::source::indentation;
use crate::source::kinds::*;

#[derive(Clone, Debug)]
pub struct Step {
    pub transformation: Transformation,
    /// Which way of doing it, such as `for-to-while`.
    pub form: &'static str,
    pub why: &'static str,
    pub at: Range<usize>,
    /// A key that is the same for steps in code of the same shape, whatever its names and values.
    pub context: String,
    /// The changes are sorted and disjoint, and hold only text and kept source.
    changes: Vec<Change>,
}

impl Step {
    pub(super) fn new(transformation: Transformation, site: Code, rewrite: Rewrite) -> Step {
        let Rewrite { kind: form, why, at, mut changes, locals, imports, .. } = rewrite;
        for piece in changes.iter_mut().flat_map(|change| &mut change.pieces) {
            if let Piece::Local(index) = *piece {
                *piece = Piece::Text(locals[index].clone());
            }
        }
        for change in changes.iter_mut().filter(|it| it.range.is_empty()) {
            // The code after new lines keeps its margin.
            if let Some(Piece::Text(text)) = change.pieces.last_mut().filter(|it| it.to_string().ends_with('\n')) {
                text.push_str(site.context.file.indentation_at(change.range.start));
            }
        }
        changes.sort_by_key(|change| (change.range.start, change.range.end));
        if !imports.is_empty() {
            let added = imports::additions_of(site.context.file, &imports).into_iter();
            let added = added.map(|it| Change { range: it.range, pieces: vec![Piece::Text(it.text)], is_loose: false });
            changes.splice(0..0, added);
        }
        let around = site.ancestors().filter(|it| !it.is(PARENTHESIZED_EXPRESSION) && !it.is_block()).take(2);
        let shape: Vec<_> = [site].into_iter().chain(around).map(Code::kind).collect();
        let ty = site.ty().map_or("", |ty| if ty.is_primitive() { &ty.erased } else { "reference" });
        let detail = if site.is_any(ANNOTATIONS) { format!("{:?}", changes.last()) } else { String::new() };
        let detail: String = detail.chars().filter(|c| !c.is_ascii_digit()).collect();
        Step { transformation, form, why, at, context: format!("{shape:?} {ty} {detail}"), changes }
    }

    /// The new text, and where the old text went. Code that moves deeper is indented.
    pub fn apply(&self, old: &str) -> (String, Trace) {
        let (mut new, mut trace, mut copied) = (String::new(), Trace::default(), 0);
        for change in &self.changes {
            trace.keep(old, copied..change.range.start, &mut new);
            let start = new.len();
            for piece in &change.pieces {
                match piece {
                    Piece::Kept(range) => keep_indented(old, range.clone(), &mut new, &mut trace),
                    text => trace.write(&text.to_string(), &mut new),
                }
            }
            trace.note_change(change.range.clone(), start..new.len());
            copied = change.range.end;
        }
        trace.keep(old, copied..old.len(), &mut new);
        (new, trace)
    }
}

fn keep_indented(old: &str, range: Range<usize>, new: &mut String, trace: &mut Trace) {
    let deeper = last_indentation(new).strip_prefix(last_indentation(&old[..range.start]));
    // A text block's margin is part of its value.
    let deeper = deeper.filter(|_| !old[range.clone()].contains("\"\"\"")).unwrap_or_default().to_owned();
    let mut start = range.start;
    for line in old[range.clone()].split_inclusive('\n') {
        if start > range.start && !line.trim().is_empty() {
            new.push_str(&deeper);
        }
        trace.keep(old, start..start + line.len(), new);
        start += line.len();
    }
}

fn last_indentation(text: &str) -> &str {
    indentation(text.rsplit('\n').next().unwrap_or_default())
}
