package rdmabench.endpoint;

import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.time.Duration;
import java.util.Optional;
import rdmabench.inventory.InventoryReader;
import rdmabench.model.AdapterInfo;
import rdmabench.model.LinkEnd;
import rdmabench.os.Deadline;
import rdmabench.os.RunException;
import rdmabench.os.Sysfs;
import rdmabench.spec.Gid;
import rdmabench.spec.LinkLayer;
import rdmabench.spec.TestSpec;
import rdmabench.spec.Workload;
import rdmabench.verbs.AddressHandle;
import rdmabench.verbs.CmId;
import rdmabench.verbs.QueuePair;
import rdmabench.verbs.Route;
import rdmabench.verbs.Target;

/** UD, to one QP or to a multicast group. */
final class DatagramFamily implements TransportFamily {
    /** Each datagram lands behind room for a routing header. */
    static final int GRH_BYTES = 40;

    private static final int MULTICAST_QP = 0xffffff;

    /** A switch takes about 10 ms to act on a join, and drops the group's packets until it has. */
    private static final Duration JOIN_SETTLING_TIME = Duration.ofMillis(50);

    @Override
    public void requireFits(Workload workload, LinkTerms terms) {
        if (workload.sizeBytes() > terms.mtuBytes()) {
            throw new RunException("--size is " + workload.sizeBytes()
                    + ", and a UD message cannot be longer than the MTU, " + terms.mtuBytes());
        }
    }

    @Override
    public int headerBytes() {
        return GRH_BYTES;
    }

    @Override
    public boolean obeysStaticRate() {
        return false;
    }

    /** A multicast receiver gives the group's address. */
    @Override
    public QpAddress publish(Endpoint endpoint, Lane lane, QueuePair queuePair, QpAddress own) {
        TestSpec spec = endpoint.context.spec();
        Gid group = spec.path().multicastGroup().orElse(null);
        if (group == null || !spec.workload().receives(endpoint.context.role())) {
            return own;
        }
        int groupLid = join(endpoint, lane.port(), group);
        endpoint.own(queuePair.attach(group, groupLid));
        return new QpAddress(
                groupLid, own.reads(), MULTICAST_QP, own.psn(), own.remoteKey(), own.memoryAddress(), group, 0);
    }

    @Override
    public ConnectedLane reach(Endpoint endpoint, Lane lane, QueuePair queuePair, QpAddress peer, Route route) {
        TestSpec spec = endpoint.context.spec();
        if (spec.path().multicastGroup().equals(Optional.of(peer.gid()))
                && spec.workload().isPingPong()) {
            throw new RunException(
                    "both ends have the same --MGID, so each would take its own messages for answers; give them different groups");
        }
        if (peer.qpNumber() == MULTICAST_QP) {
            join(endpoint, lane.port(), peer.gid());
        }
        AddressHandle handle = endpoint.own(lane.group().domain.createAddressHandle(route));
        return ConnectedLane.toQueue(lane, queuePair, new Target.Datagram(handle, peer.qpNumber(), QueuePair.QKEY));
    }

    /** Returns the group's LID. Only InfiniBand has a subnet manager to ask. */
    private static int join(Endpoint endpoint, LocalPort port, Gid group) {
        if (port.linkLayer() == LinkLayer.ETHERNET) {
            return 0;
        }
        CmId member = endpoint.own(CmId.create(true));
        member.bind(new InetSocketAddress(ipoibAddress(endpoint, port), 0));
        Route route =
                member.joinGroup(group, Deadline.after(endpoint.context.spec().timeout()));
        Deadline.after(JOIN_SETTLING_TIME).await();
        return route.remoteLid();
    }

    private static InetAddress ipoibAddress(Endpoint endpoint, LocalPort port) {
        String name = AdapterInfo.portName(endpoint.context.adapter().device().name(), port.number());
        return LinkEnd.find("", InventoryReader.read(Sysfs.HOST), name).stream()
                .flatMap(end -> end.port().interfaces().stream())
                .flatMap(net -> net.addresses().stream())
                .map(address -> InetAddress.ofLiteral(address.split("/", 2)[0]))
                .filter(address -> !address.isLinkLocalAddress())
                .findFirst()
                .orElseThrow(() -> new RunException(
                        "--mcg joins an InfiniBand group through RDMA CM, which needs an IP address on the IPoIB interface of "
                                + name));
    }
}
