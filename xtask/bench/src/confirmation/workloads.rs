//! Small methods of many kinds, from tens of nanoseconds to ten milliseconds a call, and variants of known speed.

/// A method does this many units of equal work. With `FEWER_UNITS` it is 1.15 times as fast, less its fixed costs.
const UNITS: &str = "unit < 23";
const FEWER_UNITS: &str = "unit < 20";

/// Changes to the bytecode that the JIT undoes: a text, and its replacement.
pub const DISGUISES: [(&str, &str); 4] = [
    ("i < n", "n > i"),
    ("i++", "i = i + 1"),
    ("return result;", "long answer = result; return answer;"),
    ("long result = 1;", "long first = 1; long result = first;"),
];

pub struct Workload {
    pub class: &'static str,
    parameter: &'static str,
    /// An argument, from the number `k` of the call.
    argument: &'static str,
    /// How many steps make a unit.
    steps: &'static str,
    step: &'static str,
}

pub static WORKLOADS: [Workload; 10] = [
    Workload {
        class: "Mix",
        parameter: "long seed",
        argument: "k * 7919L",
        steps: "1",
        step: "result = (result ^ result >>> 29) * 0x9E3779B97F4A7C15L + seed + i;",
    },
    Workload {
        class: "Hash",
        parameter: "String text",
        argument: r#""a word or two " + k"#,
        steps: "text.length()",
        step: "result = (result ^ text.charAt(i)) * 1099511628211L;",
    },
    Workload {
        class: "Divide",
        parameter: "int[] numbers",
        argument: "new Random(k).ints(40, 1, 1000).toArray()",
        steps: "numbers.length",
        step: "result = (result * 31 + 1000003) % numbers[i];",
    },
    Workload {
        class: "Append",
        parameter: "String text",
        argument: r#""item" + k"#,
        steps: "4",
        step: "result += new StringBuilder().append(text).append('-').append(i).toString().hashCode();",
    },
    Workload {
        class: "Look",
        parameter: "Map<String, Integer> map",
        argument: r#"new HashMap<>(Collections.singletonMap("7", k))"#,
        steps: "10",
        step: "result += map.getOrDefault(Integer.toString(i), 1);",
    },
    Workload {
        class: "Replace",
        parameter: "String text",
        argument: r#""the quick brown fox " + k"#,
        steps: "1",
        step: r#"result += text.replaceAll("[aeiou]+", "_").length() + i;"#,
    },
    Workload {
        class: "Copy",
        parameter: "List<String> words",
        argument: r#"Arrays.asList("a", "b", "c", "d", "e" + k)"#,
        steps: "3",
        step: "result += new HashSet<>(words).hashCode() + i;",
    },
    Workload {
        class: "Stir",
        parameter: "long[] state",
        argument: "new Random(k).longs(32).toArray()",
        steps: "state.length",
        step: "result = Long.rotateLeft(result * 5, 7) + state[i]; state[i] = result;",
    },
    Workload {
        class: "Multiply",
        parameter: "java.math.BigInteger number",
        argument: "new java.math.BigInteger(600, new Random(k))",
        steps: "5",
        step: "result += number.multiply(number.shiftLeft(i + 1)).bitCount();",
    },
    Workload {
        class: "Grind",
        parameter: "long seed",
        argument: "k % 2",
        steps: "80000",
        step: "result = (result ^ result >>> 31) * 0xBF58476D1CE4E5B9L + seed + i;",
    },
];

/// Advice that is often given and should gain about nothing: a method, a text in it, and the replacement.
pub static FOLKLORE: [(Workload, &str, &str); 5] = [
    (
        Workload {
            class: "CharOverload",
            parameter: "String text",
            argument: r#""key number " + k + "=value""#,
            steps: "3",
            step: r#"result += text.indexOf("=", i);"#,
        },
        r#""=""#,
        "'='",
    ),
    (
        Workload {
            class: "EmptyToArray",
            parameter: "List<String> words",
            argument: r#"new ArrayList<>(Collections.nCopies(k + 1, "a"))"#,
            steps: "1",
            step: "result += words.toArray(new String[words.size()]).length + i;",
        },
        "String[words.size()]",
        "String[0]",
    ),
    (
        Workload {
            class: "MergeAppends",
            parameter: "String text",
            argument: r#""item" + k"#,
            steps: "2",
            step: r#"result += new StringBuilder().append("<").append("b>").append(text).toString().hashCode();"#,
        },
        r#""<").append("b>""#,
        r#""<b>""#,
    ),
    (
        Workload {
            class: "CacheLength",
            parameter: "List<String> words",
            argument: r#"new ArrayList<>(Collections.nCopies(k + 1, "a"))"#,
            steps: "1",
            step: "for (int j = 0; j < words.size(); j++) result = result * 31 + words.get(j).length();",
        },
        "j = 0; j < words.size()",
        "j = 0, size = words.size(); j < size",
    ),
    (
        Workload {
            class: "InlineGetter",
            parameter: "java.awt.Point point",
            argument: "new java.awt.Point(k, 1)",
            steps: "8",
            step: "result = result * 31 + (long) (point.getX() * i);",
        },
        "point.getX()",
        "(double) point.x",
    ),
];

pub fn all() -> impl Iterator<Item = &'static Workload> {
    WORKLOADS.iter().chain(FOLKLORE.iter().map(|(workload, ..)| workload))
}

impl Workload {
    pub fn source(&self) -> String {
        let Workload { class, parameter, steps, step, .. } = self;
        format!(
            "package bench;
import java.util.*;
public class {class} {{
    public static long run({parameter}) {{
        int n = {steps};
        long result = 1;
        for (int unit = 0; {UNITS}; unit++) {{
            for (int i = 0; i < n; i++) {{
                {step}
            }}
        }}
        return result;
    }}
}}
"
        )
    }

    pub fn faster_source(&self) -> String {
        self.source().replace(UNITS, FEWER_UNITS)
    }
}

/// The class `bench.CallsTest`, whose one test, `calls`, calls every workload.
pub fn test_source() -> String {
    let calls = all().map(|workload| format!("{}.run({});\n", workload.class, workload.argument)).collect::<String>();
    format!(
        "package bench;
import java.util.*;
public class CallsTest {{
    @org.junit.Test public void calls() {{
        for (int k = 0; k < 32; k++) {{
{calls}
        }}
    }}
}}
"
    )
}
