package dev.ginrs.worker.facts;

import dev.ginrs.worker.behaviour.code.ProjectSummary;
import dev.ginrs.worker.jdk.Trait;
import java.util.ArrayList;
import java.util.EnumSet;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** The reply, as the engine's {@code source::Facts} reads it. Integers that name types and symbols are indices. */
final class Facts {
    int jdk;
    Members members;
    ProjectSummary elsewhere;
    Map<String, Set<String>> overridden;
    final List<Type> types = new ArrayList<>();
    final List<Symbol> symbols = new ArrayList<>();
    final List<Expression> expressions = new ArrayList<>();
    final List<Declared> classes = new ArrayList<>();
    final Set<String> patterns = new HashSet<>();

    /** UTF-8 byte offsets. */
    static final class Range {
        final int start;
        final int end;

        Range(int start, int end) {
            this.start = start;
            this.end = end;
        }
    }

    static final class Type {
        String kind;
        String text;
        String erased;
        Integer element;
        final List<Integer> arguments = new ArrayList<>();
        final List<String> supertypes = new ArrayList<>();
        boolean isInterface;
        boolean isFunctional;
        boolean isEnum;
        boolean isFinal;
        boolean pairsEqualsWithHash;
        boolean isPlainBuffer;
    }

    static final class Symbol {
        String kind;
        String name;
        String owner;
        int type;
        final List<String> modifiers = new ArrayList<>();
        Range site;
        final List<String> parameters = new ArrayList<>();
        boolean varargs;
        List<String> peers;
        List<String> switches;
        List<String> questions;
        final List<Integer> thrown = new ArrayList<>();
        Map<String, Object> constant;
        final Set<Trait> traits = EnumSet.noneOf(Trait.class);
        boolean initialises;
    }

    static final class Expression {
        Range range;
        Integer type;
        Integer symbol;
        Map<String, Object> constant;
        List<Integer> thrown;
    }

    static final class Declared {
        String name;
        Range site;
        int type;
        final List<String> inherited = new ArrayList<>();
        final List<String> inheritedMethods = new ArrayList<>();
        boolean mayRunEarly;
        boolean extendsLibrary;
        Set<String> comparedByIdentity;
    }
}
