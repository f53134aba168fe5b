package rdmabench.verbs;

import rdmabench.spec.Gid;

/** A slot of a port's GID table. */
public record GidEntry(int index, Gid gid, Type type) {
    /** The protocol of a GID. */
    public enum Type {
        INFINIBAND,
        ROCE_V1,
        ROCE_V2
    }
}
