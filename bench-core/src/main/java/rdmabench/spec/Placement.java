package rdmabench.spec;

import static rdmabench.spec.InvalidSpecException.require;
import static rdmabench.spec.InvalidSpecException.requireRange;

import java.util.List;
import java.util.OptionalInt;

/**
 * Where the measuring threads run. Buffers follow them, because they are first touched there.
 *
 * @param cpus the CPUs to use; empty to choose by NUMA node
 * @param followAdapter whether to keep to the adapter's node when neither CPUs nor a node are given
 */
public record Placement(int threads, List<Integer> cpus, OptionalInt numaNode, boolean followAdapter, Share share) {
    public static final Placement DEFAULT = new Placement(1, List.of(), OptionalInt.empty(), true, Share.ALL);

    /**
     * This end's part of the CPUs, unless they are named. The scheduler may put two loops of one host on the same CPU,
     * so each end gets its own half.
     */
    public enum Share {
        ALL,
        FIRST_HALF,
        SECOND_HALF;

        public static Share ofOneHost(Role role) {
            return role == Role.INITIATOR ? FIRST_HALF : SECOND_HALF;
        }
    }

    public Placement {
        requireRange("--threads", threads, 1, 1024);
        cpus = List.copyOf(cpus);
        requireRange("--numa_node", numaNode.orElse(0), 0, 1023);
        require(cpus.isEmpty() || numaNode.isEmpty(), "--pin_cores and --numa_node cannot be used together");
    }

    public Placement with(Share other) {
        return new Placement(threads, cpus, numaNode, followAdapter, other);
    }
}
