package rdmabench.memory;

import java.lang.foreign.MemorySegment;
import java.util.Set;
import rdmabench.os.CloseStack;
import rdmabench.os.Resource;
import rdmabench.spec.MemorySpec;
import rdmabench.verbs.Access;
import rdmabench.verbs.MemoryRegion;
import rdmabench.verbs.ProtectionDomain;
import rdmabench.verbs.Span;

/** A buffer together with the region that lets the adapter use it. */
public record RegisteredBuffer(Buffer buffer, MemoryRegion region) implements Resource {
    public static RegisteredBuffer allocate(
            ProtectionDomain domain, MemorySpec.Location location, long bytes, Set<Access> access) {
        try (CloseStack owned = new CloseStack()) {
            Buffer buffer = owned.push(Buffer.allocate(location, bytes));
            MemoryRegion region = buffer.register(domain, access);
            owned.transfer();
            return new RegisteredBuffer(buffer, region);
        }
    }

    /** In ordinary host memory. */
    public static RegisteredBuffer allocate(ProtectionDomain domain, long bytes, Set<Access> access) {
        return allocate(domain, new MemorySpec.HostPages(), bytes, access);
    }

    public MemorySegment memory() {
        return buffer.memory();
    }

    public Span span(long offset, int bytes) {
        return new Span(memory().address() + offset, bytes, region.localKey());
    }

    /** If deregistration fails the buffer leaks, on purpose: the adapter may still write to it. */
    @Override
    public void close() {
        if (!region.isClosed()) {
            region.close();
            buffer.close();
        }
    }
}
