package dev.ginrs.worker.generate;

import dev.ginrs.worker.Channel;
import dev.ginrs.worker.Lists;
import dev.ginrs.worker.Operation;
import dev.ginrs.worker.Session;
import dev.ginrs.worker.calls.Classes;
import dev.ginrs.worker.inputs.Dictionary;
import java.lang.instrument.UnmodifiableClassException;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Collections;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.LinkedList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Properties;
import java.util.Random;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Learns what tests of a class can call, and with which values. The JVM is of no use afterwards. */
public final class Survey implements Operation {
    private static final int MOST_CALLEES = 12;

    /** This is the class under test and those within it. */
    private List<String> nest;
    /** These are all main classes of its module. */
    private List<String> classes;
    private Scenario scenario;
    private long millis;
    private boolean repeatable;

    private static final class Reply {
        Collection<ApiMember> members;
        Map<String, TypeTable.Description> types;
        List<String> constants;
        List<String> words;
        List<String> distantWords;
        List<String> numbers;
        List<String> testedTypes;
        List<Scenario.Example> examples;
        String scenarioFailure;
        String failure;
    }

    @Override
    public Reply run(Channel channel)
            throws ClassNotFoundException, InterruptedException, UnmodifiableClassException {
        if (repeatable) {
            SetOrder.choose(0);
        }
        Reply reply = new Reply();
        ClassLoader loader = Session.current().plainLoader(Collections.emptyMap());
        ClassFiles classFiles = new ClassFiles();
        Api api = new Api(nest, classes, loader, classFiles);
        try {
            for (String name : nest) {
                api.addFocus(Class.forName(name, false, loader));
            }
            api.addCallers();
        } catch (LinkageError | TypeNotPresentException absent) {
            reply.failure = absent.toString();
        }
        reply.examples = scenario.watch(api, loader, millis, repeatable);
        reply.scenarioFailure = scenario.failure;
        List<Class<?>> tested = nest.stream().flatMap(classFiles::testedTypes).distinct()
                .map(name -> Classes.find(name, loader)).filter(Objects::nonNull).filter(api.types.visibility::sees)
                .collect(Collectors.toList());
        tested.forEach(type -> api.want(type, 1));
        reply.testedTypes = tested.stream().map(api.types::note).collect(Collectors.toList());
        api.complete();
        Stream.of(String.class, Object.class, Integer.class, Long.class, Double.class, Float.class, Boolean.class,
                Character.class, Byte.class, Short.class, ArrayList.class, LinkedList.class, LinkedHashSet.class,
                TreeSet.class, LinkedHashMap.class, TreeMap.class, Properties.class, ConcurrentHashMap.class,
                Class.class).forEach(api.types::note);
        reply.members = api.members.values();
        reply.types = api.types.noted;

        List<Object> constants = nest.stream().flatMap(classFiles::constants).collect(Collectors.toList());
        reply.words = words(constants);
        reply.constants = Lists.filter(reply.words, new HashSet<>(constants)::contains);
        reply.numbers = constants.stream().filter(Number.class::isInstance).map(Object::toString).distinct()
                .collect(Collectors.toList());
        reply.distantWords = words(nest.stream().flatMap(classFiles::callees).filter(name -> !nest.contains(name))
                .distinct().limit(MOST_CALLEES).flatMap(classFiles::constants).collect(Collectors.toList()));
        return reply;
    }

    private static List<String> words(List<Object> constants) {
        return new Dictionary(constants, new Random(0)).words().stream().filter(TestValue::isPortable)
                .collect(Collectors.toList());
    }
}
