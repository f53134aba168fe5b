package rdmabench.cli.perftest;

import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import rdmabench.cli.rig.Launch;

/** Raw Ethernet command lines that are refused before a device is opened. */
class RawEthernetOptionsTest {
    private static final String MACS = " -B 02:00:00:00:00:01 -E 02:00:00:00:00:02";
    private static final String UDP = " -J 192.0.2.1 -j 192.0.2.2 -K 5000 -k 6000";

    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            value = {
                MACS + " | give either --server or --client",
                "-P -Z" + MACS + " | give either --server or --client",
                "-Z | give this end's MAC address",
                "-P -B 02:00:00:00:00:01 | give the peer's MAC address",
                "-Z -b -B 02:00:00:00:00:01 | give the peer's MAC address",
                "-Z -B 02:00:00:00:01 | --source_mac must be a MAC address",
                "-P host" + MACS + " | takes no host",
                "-P --local_ip 192.0.2.1" + MACS + " | cannot be mixed",
                "-P -J 192.0.2" + MACS + " | --dest_ip must be an IPv4 address",
                "-P -J example.org" + MACS + " | --dest_ip must be an IPv4 address",
                "-P --raw_ipv6 -J 192.0.2.1" + MACS + " | --dest_ip must be an IPv6 address",
                "-P -K 1 -k 2" + MACS + " | needs both ports and both IP addresses",
                "-P --tcp -J 192.0.2.1" + MACS + " | needs both ports and both IP addresses",
                "-P -J 192.0.2.1 -j 192.0.2.2 -K 65536 -k 1" + MACS + " | a port must be between 0 and 65535",
                "-P --flows 2" + MACS + " | --flows needs UDP or TCP ports",
                "-P --flows 60000 -D 1" + UDP + MACS + " | the first port of these --flows",
                "-P --flows_burst 2" + UDP + MACS + " | --flows_burst needs --flows",
                "-P --flows 4 --flows_burst 4 -n 15" + UDP + MACS + " | --iters must be at least",
                "-P --flows 3 -l 4" + UDP + MACS + " | --post_list must be a multiple of 3",
                "-P --vlan_pcp 9" + MACS + " | --vlan_pcp must be between 0 and 8",
                "-P -T 4" + MACS + " | --tos needs IP addresses",
                "-P -m 9601" + MACS + " | --mtu must be between 64 and 9600",
                "-P --raw_mcast" + UDP + MACS + " | needs an IPv4 multicast group",
                "-Z -b --sniffer" + MACS + " | for one-way bandwidth tests",
                "-P -b -q 2" + MACS + " | would be counted on every queue pair",
                "-Z -v --use_cuda=0" + MACS + " | cannot use GPU memory",
                "-P --typical_pkt_size 64" + MACS + " | needs --rate_limit_type=PP",
                "-P -a" + MACS + " | --all is not an option of raw_ethernet_bw",
                "-P -R" + MACS + " | --rdma_cm is not an option of raw_ethernet_bw",
                "-P --use_rss" + MACS + " | --use_rss is not supported",
                "-P --reply_every 2" + MACS + " | --reply_every is not supported"
            })
    void isRefusedWithItsReason(String options, String reason) {
        Launch.inProcess("raw_ethernet_bw " + options).run().assertFailed(1, reason);
    }
}
