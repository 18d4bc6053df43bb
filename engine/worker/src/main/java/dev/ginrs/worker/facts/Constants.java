package dev.ginrs.worker.facts;

import com.sun.source.tree.Tree;
import java.nio.charset.StandardCharsets;
import java.util.Collections;
import java.util.Map;
import java.util.regex.Pattern;
import java.util.regex.PatternSyntaxException;
import javax.lang.model.type.TypeKind;

/**
 * Folds constant expressions, whose values javac's public API gives only for literals and variables. Null stands for a
 * value that is not known, which includes the results of floating-point arithmetic.
 */
final class Constants {
    private static final int MAX_PATTERN_LENGTH = 4096;

    private Constants() {
    }

    /** The value as the engine reads it. Text with a lone surrogate has no UTF-8 form, and stays unknown. */
    static Map<String, Object> tagged(Object value) {
        if (value instanceof String) {
            boolean encodes = StandardCharsets.UTF_8.newEncoder().canEncode((String) value);
            return encodes ? Collections.singletonMap("string", value) : null;
        } else if (value instanceof Character) {
            return Collections.singletonMap("char", integer(value));
        } else if (value instanceof Boolean) {
            return Collections.singletonMap("boolean", value);
        } else if (value instanceof Float || value instanceof Double) {
            return Collections.singletonMap("float", value.toString());
        }
        return value == null ? null : Collections.singletonMap("integer", value);
    }

    static boolean isPattern(Object value) {
        if (!(value instanceof String) || ((String) value).length() > MAX_PATTERN_LENGTH || tagged(value) == null) {
            return false;
        }
        try {
            Pattern.compile((String) value);
            return true;
        } catch (PatternSyntaxException e) {
            return false;
        }
    }

    static Object cast(Object value, TypeKind kind) {
        Long number = integer(value);
        if (number == null) {
            boolean kept = kind == (value instanceof String ? TypeKind.DECLARED : TypeKind.BOOLEAN);
            return kept ? value : null;
        }
        switch (kind) {
            case BYTE:
                return number.byteValue();
            case SHORT:
                return number.shortValue();
            case CHAR:
                return (char) number.intValue();
            case INT:
                return number.intValue();
            case LONG:
                return number;
            default:
                return null;
        }
    }

    static Object unary(Tree.Kind operator, Object operand, TypeKind result) {
        if (operator == Tree.Kind.LOGICAL_COMPLEMENT) {
            return operand instanceof Boolean ? !(Boolean) operand : null;
        }
        Long number = integer(operand);
        if (number == null) {
            return null;
        }
        switch (operator) {
            case UNARY_PLUS:
                return cast(number, result);
            case UNARY_MINUS:
                return cast(-number, result);
            case BITWISE_COMPLEMENT:
                return cast(~number, result);
            default:
                return null;
        }
    }

    static Object binary(Tree.Kind operator, Object left, Object right, TypeKind result) {
        if (left == null || right == null) {
            return null;
        } else if (left instanceof String || right instanceof String) {
            return operator == Tree.Kind.PLUS ? String.valueOf(left) + right : null;
        } else if (left instanceof Boolean) {
            return logic(operator, (Boolean) left, (Boolean) right);
        } else if (integer(left) == null || integer(right) == null) {
            return null;
        } else if (result == TypeKind.BOOLEAN) {
            return comparison(operator, integer(left).compareTo(integer(right)));
        }
        return cast(arithmetic(operator, integer(left), integer(right), result == TypeKind.LONG), result);
    }

    private static Object logic(Tree.Kind operator, boolean left, boolean right) {
        switch (operator) {
            case AND:
            case CONDITIONAL_AND:
                return left && right;
            case OR:
            case CONDITIONAL_OR:
                return left || right;
            case EQUAL_TO:
                return left == right;
            default:
                return left != right;
        }
    }

    private static Object comparison(Tree.Kind operator, int order) {
        switch (operator) {
            case LESS_THAN:
                return order < 0;
            case LESS_THAN_EQUAL:
                return order <= 0;
            case GREATER_THAN:
                return order > 0;
            case GREATER_THAN_EQUAL:
                return order >= 0;
            case EQUAL_TO:
                return order == 0;
            default:
                return order != 0;
        }
    }

    private static Object arithmetic(Tree.Kind operator, long left, long right, boolean wide) {
        long distance = right & (wide ? Long.SIZE - 1 : Integer.SIZE - 1);
        switch (operator) {
            case PLUS:
                return left + right;
            case MINUS:
                return left - right;
            case MULTIPLY:
                return left * right;
            case DIVIDE:
                return right == 0 ? null : left / right;
            case REMAINDER:
                return right == 0 ? null : left % right;
            case AND:
                return left & right;
            case OR:
                return left | right;
            case XOR:
                return left ^ right;
            case LEFT_SHIFT:
                return left << distance;
            case RIGHT_SHIFT:
                return left >> distance;
            case UNSIGNED_RIGHT_SHIFT:
                return (wide ? left : Integer.toUnsignedLong((int) left)) >>> distance;
            default:
                return null;
        }
    }

    private static Long integer(Object value) {
        if (value instanceof Character) {
            return (long) (Character) value;
        } else if (value instanceof Number && !(value instanceof Float || value instanceof Double)) {
            return ((Number) value).longValue();
        }
        return null;
    }
}
