package rdmabench.os;

import java.lang.annotation.ElementType;
import java.lang.annotation.Target;

/**
 * Says how the measured loops are compiled. {@code JitContractTest} checks {@code config/jvm.options} against these
 * annotations. It also fails if a loop calls code that has none. Such code would be interpreted.
 */
public final class Jit {
    private Jit() {}

    /**
     * A method that is compiled after 30 calls, with all that it calls inlined. It must only delegate. The JVM profiles it,
     * and would leave out any branch of its own that the warm-up did not take.
     */
    @Target(ElementType.METHOD)
    public @interface Unit {}

    /** A class that is inlined into the units. It has no profile by then, so all its branches are compiled. All of {@code loop} is inlined too. */
    @Target(ElementType.TYPE)
    public @interface Inlined {}

    /** A method that builds an error. It stays outside the units, and may call anything. */
    @Target(ElementType.METHOD)
    public @interface Cold {}
}
