package rdmabench.cli.perftest;

import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import rdmabench.ethernet.EthernetSpec;
import rdmabench.ethernet.FrameFormat;
import rdmabench.ethernet.Frames;
import rdmabench.ethernet.MacAddress;
import rdmabench.ethernet.Steering;
import rdmabench.os.IpAddresses;
import rdmabench.spec.Workload;
import rdmabench.verbs.FlowRule;

/** perftest's listing of a raw Ethernet end's flow rules, and its boxes with the headers of each flow's frames. */
final class FrameLines {
    private final FrameFormat format;
    private final List<String> lines = new ArrayList<>();

    private FrameLines(FrameFormat format) {
        this.format = format;
    }

    static List<String> of(EthernetSpec spec, Workload workload) {
        FrameLines listing = new FrameLines(spec.format());
        if (workload.receives(spec.role())) {
            Steering.matches(spec).forEach(listing::addRule);
            Steering.group(spec)
                    .ifPresent(group -> listing.lines.add(
                            " MGID: " + HexFormat.ofDelimiter(":").formatHex(group.bytes())));
        }
        Frames frames = new Frames(spec, workload.sizeBytes());
        for (int flow = 0; flow < spec.flows() && workload.sends(spec.role()) && !spec.forwards(); flow++) {
            listing.addHeaders(ByteBuffer.wrap(frames.frame(flow * spec.burstFrames())));
        }
        return listing.lines;
    }

    private void addRule(FlowRule.Match rule) {
        lines.add("MAC attached  : " + new MacAddress(rule.destinationMac()));
        String any = format.isIpv6() ? "::" : "0.0.0.0";
        rule.ip().ifPresent(ip -> {
            lines.add("spec_info - dst_ip   : "
                    + ip.destination().map(IpAddresses::text).orElse(any));
            lines.add("spec_info - src_ip   : "
                    + ip.source().map(IpAddresses::text).orElse(any));
        });
        rule.ports().ifPresent(ports -> {
            lines.add("spec_info - dst_port : " + ports.destination());
            lines.add("spec_info - src_port : " + ports.source());
        });
    }

    private void addHeaders(ByteBuffer frame) {
        addEthernet(frame);
        if (format.hasIp()) {
            addIp(frame.slice(format.ipOffset(), format.portsOffset() - format.ipOffset()));
        }
        int at = format.portsOffset();
        if (format.protocol() == FrameFormat.Protocol.TCP) {
            box(
                    "**TCP header***********",
                    "Src  Port,Dest Port,offset,window",
                    word(frame, at),
                    word(frame, at + 2),
                    word(frame, at + 12) >> 12,
                    word(frame, at + 14));
        } else if (format.protocol() == FrameFormat.Protocol.UDP) {
            box(
                    "**UDP header***********",
                    "Src  Port,Dest Port,Len,check sum",
                    word(frame, at),
                    word(frame, at + 2),
                    word(frame, at + 4),
                    word(frame, at + 6));
        }
    }

    private void addEthernet(ByteBuffer frame) {
        int type = word(frame, format.ipOffset() - 2);
        String header = "| Dest MAC         | Src MAC          |";
        String row = "| " + format.remote().mac() + "| " + format.local().mac() + "|";
        if (format.vlanPriority().isPresent()) {
            header += "    vlan tag    |   Packet Type     |";
            row += Formats.of(
                    "   0x%08x   |%-19s|", frame.getInt(2 * MacAddress.BYTES), type == 0x0800 ? "IP" : "DEFAULT");
        } else {
            header += " Packet Type          |";
            row += Formats.of("%-22s|", Map.of(0x0800, "IPv4", 0x86dd, "IPv6").getOrDefault(type, "DEFAULT"));
        }
        lines.addAll(List.of(
                "**raw ethernet header" + "*".repeat(40),
                "",
                "-".repeat(header.length()),
                header,
                rule(header),
                row,
                rule(header),
                ""));
    }

    private void addIp(ByteBuffer ip) {
        String protocol = format.protocol().hasPorts() ? format.protocol().name() : "EMPTY";
        String source = IpAddresses.text(format.local().ip());
        String destination = IpAddresses.text(format.remote().ip());
        if (format.isIpv6()) {
            box(
                    "***************IPv6 header*************",
                    "Version,Hop Limit,protocol,Source IP,Dest IP",
                    6,
                    format.hopLimit(),
                    protocol,
                    source,
                    destination);
        } else {
            box(
                    "**IP header**************",
                    "Version,Ihl,TOS,TOT LEN,ID,Frag,TTL,protocol,Check sum,Source IP,Dest IP",
                    4,
                    ip.get(0) & 0xf,
                    word(ip, 0) & 0xff,
                    word(ip, 2),
                    word(ip, 4),
                    word(ip, 6),
                    format.hopLimit(),
                    protocol,
                    Formats.of("%X", word(ip, 10)),
                    source,
                    destination);
        }
        lines.add("");
    }

    /** The box is as wide as its title. */
    private void box(String title, String labels, Object... values) {
        lines.addAll(List.of(title, rule(title)));
        String[] names = labels.split(",", -1);
        for (int i = 0; i < names.length; i++) {
            lines.add(Formats.of("|%-10s|%-" + (title.length() - 13) + "s|", names[i], values[i]));
        }
        lines.add(rule(title));
    }

    private static String rule(String asWideAs) {
        return "|" + "-".repeat(asWideAs.length() - 2) + "|";
    }

    private static int word(ByteBuffer frame, int offset) {
        return Short.toUnsignedInt(frame.getShort(offset));
    }
}
