package rdmabench.endpoint;

import java.util.ArrayList;
import java.util.BitSet;
import java.util.Collections;
import java.util.List;
import java.util.OptionalInt;
import rdmabench.os.Affinity;
import rdmabench.os.NativeCallException;
import rdmabench.os.RunException;
import rdmabench.os.Topology;
import rdmabench.spec.Placement;

/** The CPUs of an endpoint's threads. */
final class CpuPlan {
    private final BitSet inherited;
    private final BitSet allowed;
    private final List<Integer> threadCpus;

    private CpuPlan(BitSet inherited, BitSet allowed, List<Integer> threadCpus) {
        this.inherited = inherited;
        this.allowed = allowed;
        this.threadCpus = threadCpus;
    }

    /** Keeps inside the inherited affinity, unless the user named the CPUs. */
    static CpuPlan choose(Placement placement, String device, Topology topology, BitSet inherited, int currentCpu) {
        BitSet allowed = (BitSet) inherited.clone();
        boolean shared =
                placement.share() != Placement.Share.ALL && placement.cpus().isEmpty();
        int wanted = placement.threads() * (shared ? 2 : 1);
        if (!placement.cpus().isEmpty()) {
            allowed.clear();
            placement.cpus().forEach(allowed::set);
        } else if (placement.numaNode().isPresent()) {
            allowed.and(topology.cpusOfNode(placement.numaNode().getAsInt()));
            if (allowed.isEmpty()) {
                throw new RunException("--numa_node: node "
                        + placement.numaNode().getAsInt() + " does not exist, or has no CPU that this process may use");
            }
        } else if (placement.followAdapter()) {
            OptionalInt node = topology.nodeOfDevice(device);
            BitSet near = node.isPresent() ? topology.cpusOfNode(node.getAsInt()) : new BitSet();
            near.and(inherited);
            allowed = near.cardinality() >= wanted ? near : allowed;
        }
        if (allowed.cardinality() < placement.threads()) {
            throw new RunException(
                    "--threads is " + placement.threads() + ", and this process may use only the CPUs " + allowed);
        }
        if (shared && allowed.cardinality() >= wanted) {
            int middle =
                    allowed.stream().skip(allowed.cardinality() / 2).findFirst().orElseThrow();
            boolean first = placement.share() == Placement.Share.FIRST_HALF;
            allowed.clear(first ? middle : 0, first ? allowed.length() : middle);
        }
        return new CpuPlan(
                inherited,
                allowed,
                placement.threads() == 1
                        ? List.of()
                        : spread(allowed, topology, currentCpu).subList(0, placement.threads()));
    }

    /**
     * Whole cores come first. The search starts at the current CPU, so that several processes tend to choose different
     * CPUs.
     */
    private static List<Integer> spread(BitSet allowed, Topology topology, int currentCpu) {
        List<Integer> order = new ArrayList<>(allowed.stream().boxed().toList());
        Collections.rotate(order, -Math.max(0, order.indexOf(currentCpu)));
        List<Integer> cores = new ArrayList<>();
        List<Integer> siblings = new ArrayList<>();
        BitSet taken = new BitSet();
        for (int cpu : order) {
            (taken.get(cpu) ? siblings : cores).add(cpu);
            taken.or(topology.siblings(cpu));
        }
        cores.addAll(siblings);
        return cores;
    }

    /** A lone thread may use every allowed CPU, so that two ends on one host never end up pinned to the same one. */
    BitSet cpusOfThread(int thread) {
        if (threadCpus.isEmpty()) {
            return allowed;
        }
        BitSet cpu = new BitSet();
        cpu.set(threadCpus.get(thread));
        return cpu;
    }

    /** The watchdog keeps off each CPU that a loop is pinned to, if the process has another. */
    BitSet cpusOfWatchdog() {
        BitSet pinned = new BitSet();
        threadCpus.forEach(pinned::set);
        if (allowed.cardinality() == 1) {
            pinned.or(allowed);
        }
        for (BitSet choice : List.of(allowed, inherited)) {
            BitSet free = (BitSet) choice.clone();
            free.andNot(pinned);
            if (!free.isEmpty()) {
                return free;
            }
        }
        return allowed;
    }

    void pinCallingThread(int thread) {
        try {
            Affinity.set(cpusOfThread(thread));
        } catch (NativeCallException e) {
            throw e.because("this process may use none of the CPUs " + cpusOfThread(thread));
        }
    }
}
