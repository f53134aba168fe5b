package rdmabench.os;

/** Something to release, with no checked exception. */
@FunctionalInterface
public interface Resource extends AutoCloseable {
    @Override
    void close();
}
