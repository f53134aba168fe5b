package rdmabench.verbs;

import java.lang.foreign.Arena;
import java.lang.foreign.Linker;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;
import java.util.List;
import rdmabench.bindings.rdma.ibv_wc;
import rdmabench.os.Convention;
import rdmabench.os.NativeFunction;
import rdmabench.os.RawMemory;
import rdmabench.spec.Operation;

/**
 * A CQ and a send queue that a test controls, through the real native calls. The poll function is {@code strlen}, so a
 * string's length says how many completions it finds. The post function is {@code sem_post}, which counts the posts.
 */
public final class ScriptedQueues {
    private static final int SEMAPHORE_BYTES = 64;

    private final Arena arena;
    private final MemorySegment string;
    private final MemorySegment semaphore;
    private final Completions completions;

    public ScriptedQueues(Arena arena, int batch) {
        this.arena = arena;
        string = arena.allocate(batch + 1L);
        semaphore = arena.allocate(SEMAPHORE_BYTES, Long.BYTES);
        completions = new Completions(arena, function("strlen"), string.address(), batch);
    }

    private static long function(String name) {
        return Linker.nativeLinker().defaultLookup().findOrThrow(name).address();
    }

    public Completions completions() {
        return completions;
    }

    /** Every poll from now on finds successes with these ids. */
    public void pollsFind(long... ids) {
        string.setString(0, "x".repeat(ids.length));
        for (int i = 0; i < ids.length; i++) {
            RawMemory.putLong(completions.entry(i) + ibv_wc.wr_id$offset(), ids[i]);
        }
    }

    public SendList sendList() {
        return new SendList(
                arena,
                function("sem_post"),
                semaphore.address(),
                List.of(SendRequest.of(Operation.WRITE, Span.NONE, Target.CONNECTED)));
    }

    /** The posts of all its send lists. */
    public int posts() {
        MemorySegment value = arena.allocate(ValueLayout.JAVA_INT);
        new NativeFunction("sem_getvalue", function("sem_getvalue"), Convention.NEGATIVE_AND_ERRNO)
                .call(semaphore.address(), value.address());
        return value.get(ValueLayout.JAVA_INT, 0);
    }
}
