package rdmabench.cli.perftest;

import static rdmabench.cli.perftest.Formats.onOff;

import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.OptionalInt;
import rdmabench.cli.Console;
import rdmabench.perftest.Connection;
import rdmabench.perftest.ControlSpec;
import rdmabench.perftest.SessionSpec;
import rdmabench.spec.GpuVendor;
import rdmabench.spec.LinkLayer;
import rdmabench.spec.Metric;
import rdmabench.spec.QueueSpec;
import rdmabench.spec.Role;
import rdmabench.spec.TestSpec;
import rdmabench.spec.Transport;
import rdmabench.spec.Workload;

/** The settings of a connected test, as the lines above its table and as the JSON file's {@code test_info}. */
record Banner(SessionSpec session, Connection connection, boolean pollsDynamically, OptionalInt numaNode) {
    private Workload workload() {
        return connection.test().workload();
    }

    private QueueSpec queues() {
        return connection.test().queues();
    }

    List<String> lines() {
        TestSpec test = connection.test();
        List<String> lines = gpuLines();
        lines.addAll(List.of(Formats.RULE, " ".repeat(20) + title()));
        if (queues().eventVector().isPresent()) {
            lines.add(" Test with events. Using " + interrupt());
        }
        if (isMulticast()) {
            lines.add(" MultiCast runs on UD!");
        }
        lines.add(" Dual-port       : " + onOff(session.port().dualPort()) + "\t\tDevice         : "
                + Console.printable(connection.device()));
        lines.add(" Number of qps   : " + connection.local().size() + "\t\tTransport type : " + transportType());
        lines.add(" Connection type : " + workload().transport() + "\t\tUsing SRQ      : " + onOff(usesSharedQueue()));
        lines.add(" PCIe relax order: " + onOff(test.relaxesOrdering()) + "\t\tLock-free      : "
                + onOff(queues().lockFree()));
        lines.add(" ibv_wr* API     : OFF\t\tUsing Enhanced Reorder      : OFF");
        for (Setting setting : settings()) {
            lines.add(" " + setting.label() + " ".repeat(16 - setting.label().length()) + ": " + setting.value()
                    + setting.unit());
        }
        lines.add(" rdma_cm QPs\t : " + onOff(usesCmQps()));
        if (isOn(GpuVendor.ROCM)) {
            lines.add(" Use ROCm memory : ON");
        }
        lines.add(" Data ex. method : " + exchangeMethod()
                + (hasTypeOfService() ? " \tTOS    : " + test.path().trafficClass() : ""));
        if (usesCmQps() && !session.control().isClient()) {
            lines.addAll(List.of(
                    Formats.RULE,
                    " Waiting for client rdma_cm QP to connect",
                    " Please run the same command with the IB/RoCE interface IP"));
        }
        if (numaNode.isPresent()) {
            lines.add(" NUMA node       : " + numaNode.getAsInt());
        }
        lines.add(Formats.RULE);
        return lines;
    }

    Map<String, Object> testInfo() {
        Map<String, Object> info = new LinkedHashMap<>();
        info.put("test", title().replace(' ', '_'));
        if (queues().eventVector().isPresent()) {
            info.put("Test with events", "Using_" + interrupt());
        }
        if (isMulticast()) {
            info.put("MultiCast_runs", "on_UD");
        }
        info.put("Dual_port", onOff(session.port().dualPort()));
        info.put("Device", connection.device());
        info.put("Number_of_qps", connection.local().size());
        info.put("Transport_type", transportType());
        info.put("Connection_type", workload().transport().toString());
        info.put("Using_SRQ", onOff(usesSharedQueue()));
        info.put("PCIe_relax_order", onOff(connection.test().relaxesOrdering()));
        info.put("ibv_wr_API", "OFF");
        for (Setting setting : settings()) {
            if (setting.inJson()) {
                info.put(setting.label().replace(' ', '_'), setting.value());
            }
        }
        info.put("rdma_cm_QPs", onOff(usesCmQps()));
        if (isOn(GpuVendor.CUDA)) {
            info.put("cuda_device", connection.gpu().orElseThrow().device().index());
        }
        info.put("Use_ROCm_memory", onOff(isOn(GpuVendor.ROCM)));
        info.put("Use_MUSA_memory", "OFF");
        info.put("Data_ex_method", exchangeMethod());
        if (hasTypeOfService()) {
            info.put("TOS", connection.test().path().trafficClass());
        }
        return info;
    }

    /** A banner line whose JSON key is its label with underscores. */
    private record Setting(String label, Object value, String unit, boolean inJson) {
        Setting(String label, Object value) {
            this(label, value, "", true);
        }

        static Setting ofBytes(String label, int bytes) {
            return new Setting(label, bytes, "[B]", true);
        }
    }

    private List<Setting> settings() {
        List<Setting> settings = queueSettings();
        settings.add(Setting.ofBytes("Mtu", connection.mtuBytes()));
        settings.add(new Setting("Link type", connection.linkLayer() == LinkLayer.ETHERNET ? "Ethernet" : "IB"));
        for (int port = 0; port < connection.gidIndexes().size(); port++) {
            settings.add(new Setting(
                    port == 0 ? "GID index" : "GID index2",
                    connection.gidIndexes().get(port)));
        }
        settings.add(
                workload().operation().fetches()
                        ? new Setting("Outstand reads", connection.outstandingReads())
                        : Setting.ofBytes("Max inline data", connection.inlineBytes()));
        return settings;
    }

    private List<Setting> queueSettings() {
        List<Setting> settings = new ArrayList<>();
        boolean initiator = session.role() == Role.INITIATOR;
        boolean both = workload().bidirectional()
                || (session.ethernet().isPresent() && workload().isPingPong());
        if (initiator || both) {
            settings.add(new Setting("TX depth", queues().txDepth()));
        }
        if (queues().postList() > 1) {
            settings.add(new Setting("Post List", queues().postList()));
        }
        if (queues().receivePostList() > 1) {
            settings.add(new Setting("Recv Post List", queues().receivePostList()));
        }
        if (workload().operation().consumesReceive() && (!initiator || both)) {
            settings.add(new Setting("RX depth", queues().rxDepth()));
        }
        if (workload().metric() == Metric.BANDWIDTH) {
            settings.add(new Setting("CQ Moderation", queues().cqModeration()));
            settings.add(new Setting("CQE Poll Batch", pollsDynamically ? "Dynamic" : queues().pollBatch(), "", false));
        }
        return settings;
    }

    private String title() {
        String verb = switch (workload().operation()) {
            case SEND -> "Send";
            case SEND_WITH_IMMEDIATE -> "Send_imm";
            case WRITE -> "RDMA_Write";
            case WRITE_WITH_IMMEDIATE -> "RDMA_Write_imm";
            case READ -> "RDMA_Read";
            case FETCH_AND_ADD -> "Atomic FETCH_AND_ADD";
            case COMPARE_AND_SWAP -> "Atomic CMP_AND_SWAP";
        };
        return verb + (workload().bidirectional() ? " Bidirectional" : "")
                + (queues().postList() > 1 ? " Post List" : "")
                + (workload().metric() == Metric.BANDWIDTH ? " BW" : " Latency")
                + (session.ethernet().isPresent() && session.ethernet().get().forwards() ? " forwarding" : "")
                + (isMulticast() ? " Multicast" : "")
                + " Test";
    }

    /** AMD's validation suite looks for the words of the second line. */
    private List<String> gpuLines() {
        List<String> lines = new ArrayList<>();
        if (connection.gpu().isPresent()) {
            Connection.OnGpu gpu = connection.gpu().get();
            lines.add("Using " + Console.printable(gpu.device().toString()));
            lines.add("allocated " + gpu.bytes() + " bytes of GPU buffer at " + Formats.hex(gpu.address(), 0));
        }
        return lines;
    }

    private boolean isOn(GpuVendor vendor) {
        return connection.gpu().isPresent() && connection.gpu().get().device().vendor() == vendor;
    }

    private String interrupt() {
        return connection.device() + "_comp" + queues().eventVector().orElse(0);
    }

    private String transportType() {
        return connection.iwarp() ? "IW" : "IB";
    }

    private String exchangeMethod() {
        return usesCmQps() || session.control().method() == ControlSpec.Method.CM_HANDSHAKE ? "rdma_cm" : "Ethernet";
    }

    private boolean isMulticast() {
        return connection.test().path().multicastGroup().isPresent();
    }

    private boolean usesSharedQueue() {
        return queues().sharedReceiveQueue() || workload().transport() == Transport.XRC;
    }

    private boolean usesCmQps() {
        return session.control().method() == ControlSpec.Method.CM;
    }

    private boolean hasTypeOfService() {
        return usesCmQps() && connection.test().path().trafficClass() != 0;
    }
}
