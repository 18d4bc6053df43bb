//! Edits of `Depot.java` that ordinary inputs on one thread do not expose, each beside a harmless one.

use super::*;

const CONSTANTS: &str = "// Constants go here.";

#[test]
fn judges_traps() {
    on_bench("Depot", include_str!("Depot.java"), include_str!("DepotTest.java"), |bench| {
        other_threads(bench);
        run_time_classes(bench);
        receivers_are_built(bench);
        initialisation(bench);
        reflection(bench);
        identity_and_order(bench);
        secrets(bench);
        rare_inputs(bench);
        what_shows_only_later(bench);
        merging_copies(bench);
    });
}

impl Bench<'_> {
    /// A proof is no excuse.
    #[track_caller]
    fn refuses(&mut self, edits: Edits, reason: &str) {
        self.refuses_if(edits, false, reason);
        self.refuses_if(edits, true, reason);
    }

    #[track_caller]
    fn refuses_if(&mut self, edits: Edits, proved: bool, reason: &str) {
        let found = self.forbidden_if(edits, proved);
        assert!(found.as_ref().is_some_and(|found| found.contains(reason)), "{edits:?}: {found:?}");
    }

    #[track_caller]
    fn allows(&mut self, edits: Edits) {
        assert_eq!(self.forbidden_if(edits, false), None, "{edits:?}");
    }
}

fn other_threads(bench: &mut Bench) {
    bench.refuses(&[("new ArrayList<>(drivers)", "drivers")], "drops a copy of a collection that threads may share");
    bench.allows(&[("new ArrayList<>(drivers)", "drivers.toArray(new String[0])")]);
    bench.same("weight", &[("new ArrayList<>(crates)", "crates")]);
    bench.refuses(&[("stock.containsKey(item) ? stock.get(item) : null", "stock.get(item)")], "Map.containsKey on an");
    bench.refuses(&[("new ArrayList<>(names)", "names")], "several steps on argument 1");
    let split = r#"if (owners.get(bay) == null) owners.put(bay, "us");"#;
    bench.refuses(&[(r#"owners.putIfAbsent(bay, "us");"#, split)], "several steps on argument 1");

    let hoisted = r#"SimpleDateFormat format = new SimpleDateFormat("yyyy"); return all.map(format::format)"#;
    let each_time = r#"return all.map(time -> new SimpleDateFormat("yyyy").format(time))"#;
    bench.refuses(&[(each_time, hoisted)], "shares a new SimpleDateFormat");
    let hoisted = r#"SimpleDateFormat format = new SimpleDateFormat("MM"); return times.stream().map(format::format)"#;
    bench.allows(&[(r#"return times.stream().map(time -> new SimpleDateFormat("MM").format(time))"#, hoisted)]);
    let constant = (CONSTANTS, r#"private static final SimpleDateFormat MONTH = new SimpleDateFormat("MM");"#);
    bench.refuses(&[constant, (r#"new SimpleDateFormat("MM")"#, "MONTH")], "shared mutable state: the field MONTH");
    let reused = "try { return scratch.append(number).toString(); } finally { scratch.setLength(0); }";
    bench.refuses(&[("return new StringBuilder().append(number).toString();", reused)], "changes the field scratch");
}

fn run_time_classes(bench: &mut Bench) {
    let by_iterator =
        r#"for (Iterator<String> it = notes.iterator(); it.hasNext();) if ("".equals(it.next())) it.remove();"#;
    let found = bench.differs("dropBlank", &[(by_iterator, r#"notes.removeIf(""::equals);"#)]);
    let special = ["List.of(", "unmodifiableList(", "CopyOnWriteArrayList"];
    assert!(special.iter().any(|class| found.input.contains(class)), "{found}");
    assert!(found.to_string().contains("UnsupportedOperationException"), "{found}");

    let twice = r#"routes.containsKey("North") ? routes.get("North") : "none""#;
    let found = bench.differs("route", &[(twice, r#"routes.getOrDefault("North", "none")"#)]);
    assert!(found.input.contains("new Depot.Routes()") && found.variant == r#"returns "none""#, "{found}");
    let found = bench.differs("has", &[("bays.contains(bay)", "new HashSet<>(bays).contains(bay)")]);
    assert!(found.input.contains("CASE_INSENSITIVE_ORDER") || found.input.contains("IdentityHashMap"), "{found}");

    let entries = "for (Map.Entry<String, Integer> bay : loads.entrySet()) all += bay.getValue();";
    bench.same("sum", &[("for (String bay : loads.keySet()) all += loads.get(bay);", entries)]);
    let hashed = "Set<String> all = null; for (String item : wanted) {
        if (all == null) all = new HashSet<>(stocked);
        if (all.contains(item)) found++; }";
    bench.same("known", &[("for (String item : wanted) if (stocked.contains(item)) found++;", hashed)]);
}

/// A `Truck` holds a path, so no call of it is recorded.
fn receivers_are_built(bench: &mut Bench) {
    let call = ("order * runs(load, room)", "order * runs");
    let found = bench.check("trips", &[("int trips = 0;", "int trips = 0, runs = runs(load, room);"), call], true);
    let Behaviour::Differs(found) = found else { panic!("{found}") };
    assert!(found.input.starts_with("new Depot.Truck(") && found.variant == "does not end", "{found}");
    let guarded = ("int trips = 0;", "int trips = 0, runs = room > 0 ? runs(load, room) : 0;");
    let found = bench.check("trips", &[guarded, call], true);
    assert!(matches!(found, Behaviour::Same { inputs: 100.., .. }), "{found}");
}

fn initialisation(bench: &mut Bench) {
    let frozen = [(CONSTANTS, "private static final int TOLL = Tolls.toll();"), ("+ Tolls.toll()", "+ TOLL")];
    bench.refuses(&frozen, "sets the new field TOLL once, from p.Depot$Tolls.toll, which can change");
    let found = bench.differs("fare", &frozen);
    assert_eq!(found.input, "Depot.Tolls.setToll(0); Depot.fare(0)");
    let constant = (CONSTANTS, r#"private static final String TITLE = "title".toUpperCase();"#);
    bench.refuses(&[constant, (r#"return "title".toUpperCase();"#, "return TITLE;")], "the default locale");
    bench.refuses(&[(CONSTANTS, "private static final long START = System.nanoTime();")], "System.nanoTime");

    let pattern = r#"private static final java.util.regex.Pattern RUN = java.util.regex.Pattern.compile(" +");"#;
    let early = [("// The yard's constants go here.", pattern), (r#"text.replaceAll(" +", "")"#, USE_OF_RUN)];
    bench.refuses(&early, "read the new field RUN before it is set");
    bench.refuses(&[(r#"replaceAll(" +", "")"#, r#"replaceAll(" +", NONE)"#)], "may run before that field is set");
    bench.allows(&[(CONSTANTS, pattern), (r#"text.replaceAll("-+", "")"#, USE_OF_RUN)]);
}

const USE_OF_RUN: &str = r#"RUN.matcher(text).replaceAll("")"#;

fn reflection(bench: &mut Bench) {
    bench.refuses(&[("private int afterLunch() { return 1; }", "")], "Depot.fire may find by reflection");
    bench.refuses(&[("afterLunch()", "lunch()")], "removes Depot.afterLunch");
    bench.allows(&[("private int spare() { return 2; }", "")]);
    bench.refuses(&[("private void rust() { }", "")], "Gate.methodsOf may find by reflection");
    let anonymous = "new Function<String, Integer>() { public Integer apply(String text) { return 1; } }";
    bench.refuses(&[(anonymous, "(Function<String, Integer>) text -> 1")], "loses the generic type");
    bench.allows(&[(
        "new Comparator<String>() { public int compare(String a, String b) { return 0; } }",
        "(a, b) -> 0",
    )]);
}

fn identity_and_order(bench: &mut Bench) {
    let dropped = [("text.trim().intern()", "text.trim()")];
    bench.refuses(&dropped, "drops the interning of a string");
    assert!(bench.differs("grade", &dropped).original.contains("/* interned */"));
    bench.allows(&[("text.intern().length()", "text.length()")]);
    let found = bench.differs("state", &[(r#"open ? "open""#, r#"open ? "op".concat("en")"#)]);
    assert_eq!(found.original, r#"returns /* interned */ "open""#);
    bench.refuses(&[("one.equals(other)", "one == other")], "compares strings or boxes with ==");
    bench.allows(&[("one.equals(other)", "one == other || one.equals(other)")]);
    let found = bench.differs("twins", &[("one.equals(other)", "one == other")]);
    assert_eq!((&*found.original, &*found.variant), ("returns true", "returns false"));

    let sized = "Set<String> all = new HashSet<>(1024); all.addAll(items);";
    bench.differs("rest", &[("Set<String> all = new HashSet<>(items);", sized)]);
    bench.refuses(&[("new ArrayList<>(all)", "new ArrayList<>(Set.copyOf(all))")], "from one JVM to the next");
}

fn secrets(bench: &mut Bench) {
    let turn = "gap |= lock[i] ^ key[i];";
    let early = "lets a comparison that takes constant time end early";
    bench.refuses(&[(turn, "gap |= lock[i] ^ key[i]; if (gap != 0) break;")], early);
    bench.refuses(&[(turn, "if (lock[i] != key[i]) return false;")], early);
    bench.refuses(&[("i < lock.length;", "i < lock.length && gap == 0;")], early);
    bench.refuses(&[("return fits(lock, key);", "return Arrays.equals(lock, key);")], "constant-time comparison");
    bench.refuses(&[("return fits(lock, key);", "return lock[0] == key[0] && fits(lock, key);")], early);
    bench.refuses(&[("MessageDigest.isEqual(", "Arrays.equals(")], "MessageDigest.isEqual");
    bench.allows(&[("for (int i = 0; i < lock.length; i++)", "for (int i = lock.length - 1; i >= 0; i--)")]);
    bench.refuses(&[("bits |= part;", "if (part != 0) return false;")], early);
    bench.refuses(&[("guess.get(i)); }", "guess.get(i)); if (!all) break; }")], early);
    bench.allows(&[("dent = true;", "dent = true; break;")]);
}

fn rare_inputs(bench: &mut Bench) {
    let found = bench.differs("count", &[(r#"String.format("%d", crates)"#, "Integer.toString(crates)")]);
    assert!(found.input.starts_with("Locale.setDefault(") && found.input.ends_with("Depot.count(0)"), "{found}");
    let in_utc = r#"DateTimeFormatter.ofPattern("HH").format(Instant.ofEpochSecond(seconds).atOffset(ZoneOffset.UTC))"#;
    let local = r#"new SimpleDateFormat("HH", Locale.ROOT).format(seconds * 1000L)"#;
    assert_eq!(bench.differs("hour", &[(local, in_utc)]).variant, r#"returns "00""#);
    bench.differs("nearest", &[("Math.round(value)", "(long) Math.floor(value + 0.5)")]);
    bench.refuses(&[(r#"String.format("%s%n", text)"#, r#"text + "\n""#)], "line separator");
}

fn what_shows_only_later(bench: &mut Bench) {
    bench.refuses_if(&[("new ArrayList<>(followers)", "followers")], false, "an override of");
    bench.refuses(&[("synchronized (latch)", "synchronized (this)")], "drops a lock on latch");
    bench.allows(&[("{ code++; }", "{ code += 1 + 0 * code; }")]);
    bench.refuses(&[("ins.incrementAndGet()", "outs.incrementAndGet()")], "incrementAndGet on ins");
    bench.refuses(&[("passes = new HashMap<>()", "passes = new HashMap<>(256)")], "the order of later entries");
    bench.refuses(&[("code = 31 * (seed + 17);", "code = seed + 17; code *= 31;")], "sets the field code in several");
    bench.allows(&[("code = 31 * (seed + 17);", "code = 31 * seed + 527;")]);
    bench.refuses(&[("SideGate.trimmed(pass)", "pass.strip()")], "whether a static initialiser runs");
    bench.allows(&[("Stamp.tidied(pass)", "pass.strip()")]);
    bench.refuses(&[("// Columns go here.", "private static final int SPARE = 1;")], "may list");
    bench.refuses(
        &[(r#"log.append(item + ";")"#, r#"log.append(item).append(";")"#)],
        "several steps on a StringBuffer",
    );
    bench.refuses(&[("total += found;", "total += counts.get(name);")], "takes several steps on");
    let found = bench.differs("second", &[("Instant.ofEpochMilli(date.getTime())", "date.toInstant()")]);
    assert!(found.input.contains("java.sql."), "{found}");
}

fn merging_copies(bench: &mut Bench) {
    bench.merges_copies = true;
    let once = ("stock.containsKey(item) ? stock.get(item) : null", "stock.getOrDefault(item, null)");
    bench.refuses_if(&[once], true, "drops a call of Map.containsKey");
}
