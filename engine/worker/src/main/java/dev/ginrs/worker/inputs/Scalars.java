package dev.ginrs.worker.inputs;

import dev.ginrs.worker.Lists;
import java.lang.invoke.MethodType;
import java.util.Random;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Draws and varies numbers, characters and strings. */
public final class Scalars {
    public static final int LONGEST = 20_000;

    private static final long[] EDGES = {0, 1, -1, 2, 127, 128, -128, 255, 256, 1000, 1024, 32_767, 32_768, 65_535,
        65_536, 1_000_000, 46_341, Integer.MAX_VALUE, Integer.MIN_VALUE, Integer.MAX_VALUE - 1, 1L << 30, 1L << 31,
        1L << 32, (1L << 53) + 1, Long.MAX_VALUE, Long.MIN_VALUE};
    private static final double[] FRACTIONS = {Double.NaN, Double.POSITIVE_INFINITY, Double.NEGATIVE_INFINITY, -0.0,
        0.1, 0.5, -0.5, 1e-9, 1e17, Double.MAX_VALUE, Double.MIN_VALUE, Float.MAX_VALUE};
    /**
     * Text code often mishandles these: white space of each definition, letters with odd cases, digits of other
     * scripts, marks and surrogates.
     */
    private static final String[] ODD_TEXT = {" ", "  ", "\t", "\n", "\r\n", "\u0000", "\u001f", "\u007f", "\u0085",
        "\u00a0", "\u2003", "\u2028", "\ufeff", "\uffff", "\u00e9", "\u00c9", "\u00df", "\u0130", "\u0131", "I", "i",
        "\u01c5", "\u03a3", "\u212a", "\u00ff", "e\u0301", "\u0660", "\u4e2d", "\ud83d\ude00", "\ud801\udc00", "\ud800",
        "\udc00", "\\", "$1", "%", "\"", "'", ".", ",", "-", "+", "/", "0", "null"};

    private final Random random;
    private final Dictionary changed;
    private final Dictionary all;
    private final Dictionary aimed;
    private final Texts texts;

    public Scalars(Random random, Dictionary changed, Dictionary all, Dictionary aimed) {
        this.random = random;
        this.changed = changed;
        this.all = all;
        this.aimed = aimed;
        texts = new Texts(random, this::word, this::length);
    }

    public static boolean isScalar(Class<?> boxed) {
        return boxed == String.class || MethodType.methodType(boxed).unwrap().returnType().isPrimitive();
    }

    public Object draw(Class<?> boxed) {
        if (boxed == String.class) {
            return Stream.generate(this::word).limit(random.nextInt(5)).collect(Collectors.joining());
        } else if (boxed == Boolean.class) {
            return random.nextBoolean();
        } else if (boxed == Character.class) {
            String word = word();
            return word.charAt(random.nextInt(word.length()));
        }
        return as(boxed, number(boxed == Double.class || boxed == Float.class));
    }

    public Object vary(Object value) {
        if (value instanceof String) {
            return random.nextInt(8) == 0 ? draw(String.class) : texts.vary((String) value);
        } else if (value instanceof Boolean || random.nextBoolean()) {
            return draw(value.getClass());
        }
        Number number = value instanceof Character ? (Number) (int) (Character) value : (Number) value;
        int choice = random.nextInt(6);
        if (value instanceof Double || value instanceof Float) {
            double old = number.doubleValue();
            double[] near = {Math.nextUp(old), Math.nextDown(old), -old, old * 2, old / 3, old + random.nextGaussian()};
            return as(value.getClass(), near[choice]);
        }
        long old = number.longValue();
        long[] near = {old + 1, old - 1, -old, old * 2, old / 2, old ^ 1L << random.nextInt(Long.SIZE)};
        return as(value.getClass(), near[choice]);
    }

    /** Changes a value as one operand of a comparison would have to change to become the other. */
    public Object steer(Object value, Object from, Object to) {
        if (from instanceof Number && to instanceof Number) {
            return move(value, (Number) from, (Number) to);
        }
        return value instanceof String ? texts.replace((String) value, String.valueOf(from), to.toString()) : value;
    }

    private Object move(Object value, Number from, Number to) {
        long shift = to.longValue() - from.longValue() + random.nextInt(3) - 1;
        if (value instanceof String) {
            String text = (String) value;
            boolean isFound = from.longValue() == (char) from.intValue() && text.indexOf(from.intValue()) >= 0;
            char wanted = (char) (random.nextBoolean() ? to.longValue() : from.longValue() + shift);
            return isFound ? texts.replace(text, String.valueOf((char) from.intValue()), String.valueOf(wanted))
                    : texts.resize(text, text.length() + shift);
        } else if (value instanceof Double || value instanceof Float) {
            double old = ((Number) value).doubleValue();
            return as(value.getClass(), random.nextBoolean() ? to.doubleValue() + (old - from.doubleValue())
                    : to.doubleValue() * (old / from.doubleValue()));
        } else if (value instanceof Number) {
            long old = ((Number) value).longValue();
            // The operand may be a multiple or a fraction of the value, by a constant of the code.
            long factor = changed.numbers.isEmpty() ? 2
                    : Math.max(1, Lists.pick(changed.numbers, random).longValue());
            long[] moved = {old + shift, old + shift, old - shift, old + shift / factor, old + shift * factor,
                Math.round(to.doubleValue() * old / from.doubleValue())};
            return as(value.getClass(), moved[random.nextInt(moved.length)]);
        }
        return value instanceof Character ? (Object) (char) ((Character) value + shift) : vary(value);
    }

    /** Draws a length that is mostly short, and now and then long or next to a number in the code. */
    public int length() {
        int choice = random.nextInt(24);
        long length = choice == 0 ? random.nextInt(300) : choice < 3 ? number(false).longValue() : random.nextInt(7);
        return length < 0 || length > LONGEST || length > 300 && random.nextInt((int) length) > 100 ? 2 : (int) length;
    }

    public static Object as(Class<?> boxed, Number number) {
        if (boxed == Integer.class) {
            return number.intValue();
        } else if (boxed == Long.class) {
            return number.longValue();
        } else if (boxed == Double.class) {
            return number.doubleValue();
        } else if (boxed == Float.class) {
            return number.floatValue();
        } else if (boxed == Short.class) {
            return number.shortValue();
        }
        return boxed == Byte.class ? (Object) number.byteValue() : (Object) (char) number.intValue();
    }

    /** Draws a word, which is never empty. */
    private String word() {
        if (!aimed.words.isEmpty() && random.nextInt(6) == 0) {
            return Lists.pick(aimed.words, random);
        }
        Dictionary source = random.nextBoolean() ? changed : all;
        int choice = random.nextInt(10);
        if (choice < 4 && !source.words.isEmpty()) {
            String word = Lists.pick(source.words, random);
            // A piece of one word next to another makes the overlaps that replacements trip over.
            int cut = random.nextInt(word.length());
            return choice > 0 ? word : random.nextBoolean() ? word.substring(cut) : word.substring(0, cut + 1);
        } else if (choice < 6 && !source.numbers.isEmpty()) {
            int code = Lists.pick(source.numbers, random).intValue()
                    + (random.nextInt(4) == 0 ? random.nextInt(3) - 1 : 0);
            return Character.isValidCodePoint(code) ? new String(Character.toChars(code)) : Integer.toString(code);
        } else if (choice < 8) {
            return random.nextInt(8) == 0 ? number(false).toString() : ODD_TEXT[random.nextInt(ODD_TEXT.length)];
        }
        return String.valueOf((char) (choice == 8 ? 'a' + random.nextInt(26)
                : random.nextInt(random.nextInt(8) == 0 ? 0x3000 : 0x80)));
    }

    private Number number(boolean fractional) {
        if (random.nextInt(6) == 0) {
            return !aimed.numbers.isEmpty() && random.nextBoolean() ? Lists.pick(aimed.numbers, random)
                    : awkward(fractional);
        }
        Dictionary source = random.nextBoolean() ? changed : all;
        int choice = random.nextInt(10);
        if (choice < 3 && !source.numbers.isEmpty()) {
            Number constant = Lists.pick(source.numbers, random);
            return choice == 0 ? constant : (Number) (constant.longValue() + random.nextInt(3) - 1);
        } else if (choice < 5) {
            return EDGES[random.nextInt(EDGES.length)];
        } else if (choice < 7 && fractional) {
            return choice == 5 ? FRACTIONS[random.nextInt(FRACTIONS.length)] : random.nextGaussian() * 100;
        }
        return choice == 7 ? random.nextLong() >> random.nextInt(Long.SIZE) : (long) random.nextInt(24) - 4;
    }

    /**
     * Draws a number next to a power of two or ten or a square, where rounding and overflow show, or else a half or any
     * bits at all.
     */
    private Number awkward(boolean fractional) {
        long root = random.nextLong() >>> Integer.SIZE + random.nextInt(Integer.SIZE);
        long[] round = {1L << random.nextInt(Long.SIZE), (long) Math.pow(10, random.nextInt(19)), root * root};
        long whole = (round[random.nextInt(round.length)] + random.nextInt(3) - 1) * (random.nextInt(4) == 0 ? -1 : 1);
        if (!fractional) {
            return whole;
        }
        double[] choices = {whole, (root + 0.5) / Math.pow(10, random.nextInt(4)), -root - 0.5,
            Double.longBitsToDouble(random.nextLong())};
        return choices[random.nextInt(choices.length)];
    }
}
