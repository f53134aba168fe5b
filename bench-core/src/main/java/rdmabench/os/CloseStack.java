package rdmabench.os;

import java.lang.foreign.Arena;
import java.util.ArrayDeque;
import java.util.Deque;

/** Resources that close in the reverse order of their creation. Every one is tried, and the first failure is thrown. */
public final class CloseStack implements Resource {
    private Deque<Resource> resources = new ArrayDeque<>();

    public <T extends Resource> T push(T resource) {
        resources.push(resource);
        return resource;
    }

    public void defer(Resource action) {
        resources.push(action);
    }

    @SuppressWarnings("MustBeClosedChecker") // This stack closes it.
    public Arena confinedArena() {
        Arena arena = Arena.ofConfined();
        defer(arena::close);
        return arena;
    }

    /** Hands everything to a new owner, once the construction that this stack guarded has succeeded. */
    public CloseStack transfer() {
        CloseStack owner = new CloseStack();
        owner.resources = resources;
        resources = new ArrayDeque<>();
        return owner;
    }

    @Override
    public void close() {
        RuntimeException first = null;
        while (!resources.isEmpty()) {
            try {
                resources.pop().close();
            } catch (RuntimeException e) {
                if (first == null) {
                    first = e;
                } else {
                    first.addSuppressed(e);
                }
            }
        }
        if (first != null) {
            throw first;
        }
    }
}
