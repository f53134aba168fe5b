package rdmabench.cli.perftest;

import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import rdmabench.cli.rig.Launch;

/** The two refusals that only a real kernel can show. */
@Tag("rxe")
class RawEthernetOnSoftRoceTest {
    private static final String SERVER = "raw_ethernet_bw -d rxe0 --server -B 02:00:00:00:00:01";

    @Test
    void aDeviceWithoutRawQueuePairsIsNamed() {
        Launch.inProcess(SERVER).run().assertFailed(1, "rxe0 has no raw packet queue pairs");
    }

    @Tag("slow")
    @Test
    void aMissingCapabilityIsNamed() {
        Launch.installed(SERVER)
                .under("setpriv --bounding-set -net_raw --inh-caps -net_raw")
                .run()
                .assertFailed(1, "need CAP_NET_RAW");
    }
}
