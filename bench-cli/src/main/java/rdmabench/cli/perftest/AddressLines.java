package rdmabench.cli.perftest;

import static rdmabench.cli.perftest.Formats.hex;

import java.util.ArrayList;
import java.util.List;
import java.util.StringJoiner;
import rdmabench.endpoint.QpAddress;
import rdmabench.perftest.Connection;
import rdmabench.perftest.ControlSpec;
import rdmabench.perftest.SessionSpec;
import rdmabench.spec.Operation;
import rdmabench.spec.Transport;
import rdmabench.spec.Workload;

/** The local and remote queue pairs, as perftest lists them. */
final class AddressLines {
    private AddressLines() {}

    static List<String> of(SessionSpec session, Connection connection) {
        List<String> lines = new ArrayList<>();
        for (QpAddress address : connection.local()) {
            add(lines, "local", address.lid(), address, session, connection);
        }
        for (QpAddress address : connection.remote()) {
            add(
                    lines,
                    "remote",
                    connection.test().path().destinationLid().orElse(address.lid()),
                    address,
                    session,
                    connection);
        }
        return lines;
    }

    private static void add(
            List<String> lines, String side, int lid, QpAddress address, SessionSpec session, Connection connection) {
        Workload workload = connection.test().workload();
        Operation operation = workload.operation();
        boolean overTcp = session.control().method() == ControlSpec.Method.TCP;
        String line = " " + side + " address: LID " + hex(lid, 4) + " QPN " + hex(address.qpNumber(), 6) + " PSN "
                + hex(address.psn(), 6);
        if (overTcp && operation == Operation.READ) {
            line += " OUT " + hex(address.reads(), 4);
        }
        if (overTcp && (operation == Operation.READ || operation == Operation.WRITE)) {
            line += " RKey " + hex(Integer.toUnsignedLong(address.remoteKey()), 8) + " VAddr "
                    + hex(address.memoryAddress(), 16);
        }
        if (workload.transport() == Transport.XRC) {
            line += " SRQn " + hex(address.xrcQueue(), 8);
        }
        lines.add(line);
        if (!connection.gidIndexes().isEmpty()) {
            StringJoiner gid = new StringJoiner(":", address.gid().isMulticast() ? " MGID: " : " GID: ", "");
            for (byte part : address.gid().bytes()) {
                int value = Byte.toUnsignedInt(part);
                gid.add((value < 10 ? "0" : "") + value);
            }
            lines.add(gid.toString());
        }
    }
}
