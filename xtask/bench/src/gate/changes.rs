//! Changes to Commons Codec 1.15, CLI 1.9.0, Validator 1.9.0 and Text 1.12.0. A project gets those whose method it has.

#[derive(Clone, Copy, PartialEq)]
pub enum Kind {
    Harmless,
    Slower,
    /// The project's own code does no more than it did.
    SlowerInJdk,
}

pub enum Edit {
    Nothing,
    /// A regular expression and its replacement, throughout the method's body.
    Replace(&'static str, &'static str),
    /// The same, with a member to put after the method.
    Extract(&'static str, &'static str, &'static str),
    /// Of the method, throughout its file.
    Rename,
    /// A statement for a new test, which runs a thousand times. The method gets a harmless replacement too.
    AddTest(&'static str, &'static str, &'static str),
}

pub struct Change {
    pub kind: Kind,
    pub what: &'static str,
    /// Below `org.apache.commons`.
    pub method: &'static str,
    pub edit: Edit,
}

const fn harmless(what: &'static str, method: &'static str, edit: Edit) -> Change {
    Change { kind: Kind::Harmless, what, method, edit }
}

const fn slower(what: &'static str, method: &'static str, from: &'static str, to: &'static str) -> Change {
    Change { kind: Kind::Slower, what, method, edit: Edit::Replace(from, to) }
}

const fn in_jdk(what: &'static str, method: &'static str, from: &'static str, to: &'static str) -> Change {
    Change { kind: Kind::SlowerInJdk, ..slower(what, method, from, to) }
}

const COMMENT: Edit = Edit::Replace(r"^\{", "{\n// A remark,\n// on two lines.\n");

#[rustfmt::skip]
pub const CHANGES: &[Change] = &[
    harmless("nothing", "cli.Util.stripLeadingHyphens", Edit::Nothing),
    harmless("a comment", "cli.Options.getOption", COMMENT),
    harmless("a renamed variable", "cli.Options.hasOption", Edit::Replace(r"\bclean\b", "bare")),
    harmless("a renamed method", "cli.OptionValidator.isValidChar", Edit::Rename),
    harmless("an extracted condition", "cli.HelpFormatter.findWrapPos", Edit::Extract(
        r"c == Char.SP[^)]*", "isBreak(c)",
        "private static boolean isBreak(char c) { return c == ' ' || c == '\\n' || c == '\\r'; }")),
    harmless("an extracted throw", "cli.OptionValidator.validate", Edit::Extract(
        r"new IllegalArgumentException", "refusal",
        "private static RuntimeException refusal(String why) { return new IllegalArgumentException(why); }")),
    harmless("an added test", "cli.HelpFormatter.createPadding", Edit::AddTest(
        "new HelpFormatter().createPadding(5000);", r"new String\(", "String.valueOf(")),
    harmless("a guard clause", "cli.Options.getMatchingOptions", Edit::Replace(
        r"^\{", "{ if (longOpts == null) { throw new IllegalStateException(); }")),
    harmless("nothing", "codec.binary.Hex.toDigit", Edit::Nothing),
    harmless("a comment", "codec.language.Soundex.soundex", COMMENT),
    harmless("a renamed method", "codec.language.Metaphone.isVowel", Edit::Rename),
    harmless("an extracted loop body", "codec.digest.MurmurHash2.hash32(byte[],int,int)", Edit::Extract(
        r"k \*= M32;\s*k \^= [^;]*;\s*k \*= M32;", "k = mixed(k);",
        "private static int mixed(int k) { int m = k * M32; return (m ^ m >>> R32) * M32; }")),
    harmless("an extracted condition", "codec.net.PercentCodec.containsSpace", Edit::Extract(
        r"b == ' '", "isSpace(b)", "private static boolean isSpace(byte b) { return b == 32; }")),
    harmless("an added test", "codec.language.RefinedSoundex.soundex", Edit::AddTest(
        "new RefinedSoundex().soundex(\"Wolfeschlegelsteinhausenbergerdorff\");", r"str.length\(\) == 0", "str.isEmpty()")),
    harmless("a comment", "validator.UrlValidator.countToken", COMMENT),
    harmless("a renamed method", "validator.routines.DomainValidator.arrayContains", Edit::Rename),
    harmless("an extracted call", "validator.routines.InetAddressValidator.isValidInet4Address", Edit::Extract(
        r"Integer.parseInt", "octet", "private static int octet(String text) { return Integer.parseInt(text); }")),
    harmless("a renamed method", "text.similarity.CosineSimilarity.getIntersection", Edit::Rename),
    harmless("an extracted condition", "text.similarity.HammingDistance.apply", Edit::Extract(
        r"left.charAt\(i\) != right.charAt\(i\)", "differ(left, right, i)",
        "private static boolean differ(CharSequence a, CharSequence b, int at) { return a.charAt(at) != b.charAt(at); }")),
    harmless("an added test", "text.CaseUtils.toCamelCase", Edit::AddTest(
        "CaseUtils.toCamelCase(\"a much longer text than any of the other tests has\", true);",
        r"outOffset != 0", "outOffset > 0")),

    in_jdk("a list searched for a map", "cli.Options.hasOption",
        r"(\w+)\.containsKey\(", "new ArrayList<>($1.keySet()).contains("),
    in_jdk("a regular expression", "cli.Util.stripLeadingHyphens",
        r"(?s)if \(str.startsWith.*return str;", "return str.replaceFirst(\"^--?\", \"\");"),
    slower("concatenation in a loop", "cli.HelpFormatter.createPadding",
        r"(?s)^.*$", "{ String all = \"\"; for (int i = 0; i < len; i++) { all += ' '; } return all; }"),
    slower("a defensive copy", "cli.Options.getOption", r"shortOpts", "new LinkedHashMap<>(shortOpts)"),
    slower("a message built before it is needed", "cli.OptionValidator.validate",
        r"final char ch0", "final String eager = String.format(\"Checking '%s'.\", option); final char ch0"),
    slower("a copy for each character", "cli.HelpFormatter.findWrapPos", r"text.charAt\(pos\)", "text.toCharArray()[pos]"),
    slower("a scan from the wrong end", "cli.HelpFormatter.rtrim",
        r"(?s)int pos = .*--pos;\s*\}",
        "int pos = 0; for (int i = 0; i < s.length(); i++) { if (!Character.isWhitespace(s.charAt(i))) { pos = i + 1; } }"),
    in_jdk("patterns compiled in each call", "codec.language.Nysiis.nysiis",
        r"(PAT_\w+)\.matcher", "Pattern.compile($1.pattern()).matcher"),
    slower("a result computed twice", "codec.language.Soundex.soundex",
        r"str = SoundexUtils.clean\(str\);", "SoundexUtils.clean(str); str = SoundexUtils.clean(str);"),
    slower("a multiplication by bytes", "codec.digest.MurmurHash2.hash32(byte[],int,int)",
        r"(\w) \*= M32;", "{ int low = 0; for (int b = 0; b < 32; b += 8) { low += ($1 & 255 << b) * M32; } $1 = low; }"),
    slower("an insertion at the front", "codec.language.RefinedSoundex.soundex",
        r"sBuf.append\(current\)", "sBuf.reverse().insert(0, current).reverse()"),
    slower("a needless sorted set", "codec.language.DoubleMetaphone.contains",
        r": criteria\)", ": new java.util.TreeSet<>(java.util.Arrays.asList(criteria)))"),
    in_jdk("a linear search for a binary one", "validator.routines.DomainValidator.arrayContains",
        r"Arrays.binarySearch\(sortedArray, key\)", "Arrays.asList(sortedArray).indexOf(key)"),
    slower("a match done twice", "validator.routines.RegexValidator.match",
        r"matcher.matches\(\)", "matcher.matches() && matcher.reset().matches()"),
    in_jdk("big numbers", "validator.routines.InetAddressValidator.isValidInet4Address",
        r"Integer.parseInt\(ipSegment\)",
        "new java.math.BigDecimal(ipSegment).setScale(40).stripTrailingZeros().intValue()"),
    slower("a rescan in each turn", "validator.routines.checkdigit.ModulusCheckDigit.calculateModulus",
        r"final int leftPos = i \+ 1;",
        "int seen = 0; for (int j = 0; j <= i; j++) { seen += code.charAt(j) >= 0 ? 1 : 0; } final int leftPos = seen;"),
    slower("a lost quick exit", "text.translate.LookupTranslator.translate", r"prefixSet.get\(input.charAt\(index\)\)", "true"),
    in_jdk("a stream for a minimum", "text.similarity.LevenshteinDistance.unlimitedCompare",
        r"Math.min\(Math.min\((.*), (.*)\), (.*)\);", "java.util.stream.IntStream.of($1, $2, $3).min().getAsInt();"),
    slower("a set built in each turn", "text.CaseUtils.toCamelCase", r"delimiterSet.contains", "toDelimiterSet(delimiters).contains"),
    slower("substrings for characters", "text.similarity.HammingDistance.apply",
        r"left.charAt\(i\) != right.charAt\(i\)",
        "!left.subSequence(i, i + 1).toString().equals(right.subSequence(i, i + 1).toString())"),
];
