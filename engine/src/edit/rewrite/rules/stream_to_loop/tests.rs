use crate::edit::rewrite::examples::{Example::*, check};

#[test]
fn examples() {
    check(
        &super::RULE,
        &[
            Proved(
                r#"static String f(String[] all) {
                       return Arrays.stream(all).filter(s -> s.isEmpty() || s.length() > 2).map(t -> t.trim())
                               .findFirst().orElse("none");
                   }"#,
                r#"static String f(String[] all) {
                       for (String s : all) {
                           if (s.isEmpty() || s.length() > 2) {
                               String mapped = s.trim(); return Objects.requireNonNull(mapped);
                           }
                       }
                       return "none";
                   }"#,
            ),
            Proved(
                "static String f(String[] all) {
                     return Arrays.stream(all).filter(Objects::nonNull).findFirst().orElseThrow(() -> new Error());
                 }",
                "static String f(String[] all) {
                     for (String element : all) { if (element != null) { return element; } }
                     throw new Error();
                 }",
            ),
            Proved(
                "static boolean f(List<String> given) {
                     List<String> all = new ArrayList<>(given);
                     return all.stream().map(String::length).allMatch(n -> n > 1);
                 }",
                "static boolean f(List<String> given) {
                     List<String> all = new ArrayList<>(given);
                     for (String element : all) { Integer n = element.length(); if (!(n > 1)) { return false; } }
                     return true;
                 }",
            ),
            Proved(
                r#"static String s = "a";
                   static boolean f(String[] all) {
                       return Arrays.stream(all).filter(s -> s != null).anyMatch(t -> t.equals(s));
                   }"#,
                r#"static String s = "a";
                   static boolean f(String[] all) {
                       for (String element : all) {
                           if (element != null) { if (element.equals(s)) { return true; } }
                       }
                       return false;
                   }"#,
            ),
            // A later function means another variable by the first one's name.
            Proved(
                "static boolean f(String[] all, String s) {
                     return new Object() {
                         boolean has() {
                             return Arrays.stream(all).filter(s -> s != null).anyMatch(t -> t.equals(s));
                         }
                     }.has();
                 }",
                "static boolean f(String[] all, String s) {
                     return new Object() {
                         boolean has() {
                             for (String element : all) {
                                 if (element != null) { if (element.equals(s)) { return true; } }
                             }
                             return false;
                         }
                     }.has();
                 }",
            ),
            Proved(
                "static boolean f(String[] all, List<String> b) {
                     return Arrays.stream(all).filter(s -> s != null).anyMatch(t -> b.removeIf(s -> t.equals(s)));
                 }",
                "static boolean f(String[] all, List<String> b) {
                     for (String element : all) {
                         if (element != null) { if (b.removeIf(s -> element.equals(s))) { return true; } }
                     }
                     return false;
                 }",
            ),
            Unproved(
                "static List<Integer> f(Set<String> all) {
                     return all.stream().map(Integer::parseInt).collect(java.util.stream.Collectors.toList());
                 }",
                "static List<Integer> f(Set<String> all) {
                     List<Integer> result = new ArrayList<>();
                     for (String element : all) { Integer mapped = Integer.parseInt(element); result.add(mapped); }
                     return result;
                 }",
            ),
            Proved(
                r#"static Object f(String[] all) {
                       Set<String> some = java.util.stream.Stream.of(all).map(s -> s.trim())
                               .collect(java.util.stream.Collectors.toSet());
                       if (Arrays.stream(all).noneMatch(s -> s.isEmpty())) { return some; }
                       return Arrays.stream(all).collect(java.util.stream.Collectors.joining(", ")).trim();
                   }"#,
                r#"static Object f(String[] all) {
                       Set<String> some = new HashSet<>();
                       for (String s : all) { String mapped = s.trim(); some.add(mapped); }
                       boolean noneMatch = true;
                       for (String s : all) { if (s.isEmpty()) { noneMatch = false; break; } }
                       if (noneMatch) { return some; }
                       StringJoiner result = new StringJoiner(", ");
                       for (String element : all) { result.add(element); }
                       return result.toString().trim();
                   }"#,
            ),
            Proved(
                "static Object f(String[] all, StringBuilder out) {
                     Arrays.stream(all).forEach(s -> out.append(s));
                     long n = Arrays.stream(all).filter(s -> s != null).count();
                     int size = Arrays.stream(all).mapToInt(String::length).sum() + 1;
                     return Arrays.stream(all).filter(s -> s.length() + n > size).findFirst();
                 }",
                "static Object f(String[] all, StringBuilder out) {
                     for (String s : all) { out.append(s); }
                     long count = 0;
                     for (String s : all) { if (s != null) { count++; } }
                     long n = count;
                     int sum = 0;
                     for (String element : all) { sum += element.length(); }
                     int size = sum + 1;
                     for (String s : all) { if (s.length() + n > size) { return Optional.of(s); } }
                     return Optional.empty();
                 }",
            ),
            Proved(
                "static int f(String[] all) {
                     String word = Arrays.stream(all).filter(s -> s.length() > 1).findFirst()
                             .orElseThrow(() -> new IllegalStateException());
                     return word.length();
                 }",
                "static int f(String[] all) {
                     String first = null;
                     for (String s : all) { if (s.length() > 1) { first = Objects.requireNonNull(s); break; } }
                     if (first == null) { throw new IllegalStateException(); }
                     String word = first;
                     return word.length();
                 }",
            ),
            Trap("long f(String[][] a, int i) { return i + Arrays.stream(a[i++]).filter(s -> s.isEmpty()).count(); }"),
            Trap(
                "static <T> T get(String s) { return null; } boolean f(String[] a) {
                     return Arrays.stream(a).allMatch(s -> get(s));
                 }",
            ),
            Trap("long f(String[] a) { return Arrays.stream(a).map(s -> s.trim()).count(); }"),
            Trap("long f(int[] a) { return java.util.stream.Stream.of(a).filter(s -> s != null).count(); }"),
            Trap("boolean f(String[] a) { return a != null && Arrays.stream(a).anyMatch(String::isEmpty); }"),
            Trap("void f(String[] a) { while (Arrays.stream(a).anyMatch(String::isEmpty)) { a[0] += 1; } }"),
            Trap("boolean f(List<String> a) { return a.stream().sorted().anyMatch(String::isEmpty); }"),
            Trap("boolean f(List<String> a) { return a.parallelStream().anyMatch(String::isEmpty); }"),
            Trap(
                "String f(String[] a) {
                     return Arrays.stream(a).filter(s -> (s = s.trim()).isEmpty()).findFirst().orElse(null);
                 }",
            ),
            Trap(
                "static class Base { private boolean on() { return true; } }
                 static class Sub extends Base { boolean on() { return false; } }
                 boolean f(Sub[] a) { return Arrays.stream(a).anyMatch(Base::on); }",
            ),
            Trap(
                "static class Named { String name; } void f(String[] a, List<Object> out) {
                     Arrays.stream(a).filter(name -> name != null).forEach(t -> out.add(new Named() { String n = t; }));
                 }",
            ),
            Trap("boolean f(Vector<String> a) { return a.stream().anyMatch(String::isEmpty); }"),
            Trap("boolean f(List<String> a, String s) { return a.stream().anyMatch(s::equals); }"),
            Trap("boolean f(String[] a) { return Arrays.stream(a, 1, 2).anyMatch(String::isEmpty); }"),
            Trap("String f(List<String> a) { return a.stream().findFirst().orElse(a.remove(0)); }"),
        ],
    );
}
