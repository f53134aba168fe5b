package rdmabench;

import static org.assertj.core.api.Assertions.assertThat;

import com.tngtech.archunit.core.domain.JavaCall;
import com.tngtech.archunit.core.domain.JavaClass;
import com.tngtech.archunit.core.domain.JavaClasses;
import com.tngtech.archunit.core.domain.JavaCodeUnit;
import com.tngtech.archunit.core.domain.JavaMethod;
import com.tngtech.archunit.core.importer.ClassFileImporter;
import java.io.IOException;
import java.io.InputStream;
import java.lang.annotation.Annotation;
import java.lang.classfile.ClassFile;
import java.lang.classfile.instruction.BranchInstruction;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.Deque;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import org.junit.jupiter.api.Test;
import rdmabench.loop.Loop;
import rdmabench.os.Jit;

/** The JVM's options match the {@link Jit} marks, and the loops call nothing that would be interpreted. */
class JitContractTest {
    private static final String COMMAND = "-XX:CompileCommand=";
    private static final String LOOPS = "rdmabench.loop";

    /** What C2 always compiles in place, and what the options inline from libraries. */
    private static final Pattern COMPILED_LIBRARY_CALLS = Pattern.compile(String.join(
            "|",
            "java.lang.Math::(min|max|abs)",
            "java.lang.Integer::toUnsignedLong",
            "java.lang.System::nanoTime",
            "java.lang.Thread::onSpinWait",
            "java.lang.foreign.MemorySegment::ofAddress",
            "java.lang.invoke.(VarHandle::.*|MethodHandle::invokeExact)",
            "java.util.concurrent.atomic.AtomicLong::.*",
            "java.util.concurrent.locks.LockSupport::parkNanos",
            "org.HdrHistogram.Histogram::recordValue"));

    private static final JavaClasses LIBRARY = new ClassFileImporter()
            .importUrl(Jit.class.getProtectionDomain().getCodeSource().getLocation());

    private static List<JavaMethod> marked(JavaClasses classes, Class<? extends Annotation> mark) {
        return classes.stream()
                .flatMap(type -> type.getMethods().stream())
                .filter(method -> method.isAnnotatedWith(mark.getName()))
                .sorted(Comparator.comparing(JitContractTest::name))
                .toList();
    }

    private static String name(JavaCodeUnit method) {
        return method.getOwner().getName() + "::" + method.getName();
    }

    @Test
    void theOptionsNameWhatIsMarked() throws IOException {
        List<String> expected = new ArrayList<>(List.of("inline," + LOOPS + ".*::*"));
        LIBRARY.stream()
                .filter(type -> type.isAnnotatedWith(Jit.Inlined.class.getName()))
                .map(JavaClass::getName)
                .sorted()
                .forEach(type -> expected.add("inline," + type + "::*"));
        for (JavaMethod unit : marked(LIBRARY, Jit.Unit.class)) {
            expected.add("CompileThresholdScaling," + name(unit) + ",0.0005");
            expected.add("inline," + name(unit) + ",false");
            expected.add("dontinline," + name(unit));
        }
        marked(LIBRARY, Jit.Cold.class).forEach(cold -> expected.add("inline," + name(cold) + ",false"));

        Path options = Path.of(System.getProperty("rdmabench.root", ".."), "config/jvm.options");
        assertThat(Files.readAllLines(options).stream()
                        .filter(line -> line.startsWith(COMMAND) && line.contains("rdmabench"))
                        .collect(Collectors.joining("\n")))
                .isEqualTo(expected.stream().map(line -> COMMAND + line).collect(Collectors.joining("\n")));
    }

    @Test
    void everyLoopIsAUnit() {
        assertThat(LIBRARY.get(Loop.class).getAllSubclasses())
                .isNotEmpty()
                .allMatch(loop -> loop.getMethod("run").isAnnotatedWith(Jit.Unit.class.getName()));
    }

    @Test
    void unitsHaveNoBranches() throws IOException {
        for (JavaMethod unit : marked(LIBRARY, Jit.Unit.class)) {
            try (InputStream file = Jit.class.getResourceAsStream(
                    "/" + unit.getOwner().getName().replace('.', '/') + ".class")) {
                assertThat(ClassFile.of().parse(file.readAllBytes()).methods().stream()
                                .filter(method -> method.methodName().equalsString(unit.getName()))
                                .flatMap(method -> method.code().orElseThrow().elementStream()))
                        .as(name(unit))
                        .isNotEmpty()
                        .noneMatch(BranchInstruction.class::isInstance);
            }
        }
    }

    @Test
    void loopsCallOnlyCompiledCode() {
        assertThat(interpretedCalls(LIBRARY)).isEmpty();
    }

    @Test
    void aCallOfUnmarkedCodeIsFound() {
        assertThat(interpretedCalls(new ClassFileImporter().importClasses(CarelessLoop.class)))
                .containsExactly(CarelessLoop.class.getName() + "::step calls java.lang.Long::toString");
    }

    @Jit.Inlined
    static final class CarelessLoop {
        @Jit.Unit
        String run() {
            return step();
        }

        private String step() {
            return Long.toString(System.nanoTime());
        }
    }

    private static List<String> interpretedCalls(JavaClasses classes) {
        List<String> found = new ArrayList<>();
        Deque<JavaCodeUnit> unread = new ArrayDeque<>(marked(classes, Jit.Unit.class));
        Set<JavaCodeUnit> seen = new HashSet<>(unread);
        while (!unread.isEmpty()) {
            JavaCodeUnit caller = unread.pop();
            for (JavaCall<?> call : caller.getCallsFromSelf()) {
                String target = call.getTargetOwner().getName() + "::" + call.getName();
                JavaCodeUnit callee = call.getTarget().resolveMember().orElse(null);
                if (COMPILED_LIBRARY_CALLS.matcher(target).matches()
                        || (callee != null && callee.isAnnotatedWith(Jit.Cold.class.getName()))) {
                    continue;
                }
                if (callee == null || callee.isConstructor() || !isInlined(callee.getOwner())) {
                    found.add(name(caller) + " calls " + target);
                } else if (seen.add(callee)) {
                    unread.push(callee);
                }
            }
        }
        return found;
    }

    private static boolean isInlined(JavaClass type) {
        return type.getPackageName().equals(LOOPS) || type.isAnnotatedWith(Jit.Inlined.class.getName());
    }
}
