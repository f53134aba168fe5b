package rdmabench.verbs;

import rdmabench.os.Resource;

/** A native object that this Java object owns. Closing it again does nothing. */
public abstract class Handle implements Resource {
    private final long address;
    private boolean closed;

    Handle(long address) {
        this.address = address;
    }

    /** The C struct's address, for use with the generated bindings. */
    public final long address() {
        if (closed) {
            throw new IllegalStateException(getClass().getSimpleName() + " is closed");
        }
        return address;
    }

    /** Whether the native object was destroyed. False after a failed {@code close}. */
    public final boolean isClosed() {
        return closed;
    }

    abstract void destroy();

    @Override
    public final void close() {
        if (!closed) {
            destroy();
            closed = true;
        }
    }
}
