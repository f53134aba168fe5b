package rdmabench.cli.check;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import rdmabench.cli.rig.Launch;
import rdmabench.model.Flow;
import rdmabench.model.Measurement;

/** {@code check --gpu} on the stand-in GPU libraries. */
@Tag("ideal")
@Tag("slow")
class CheckGpuTest {
    private static final String STAND_INS =
            Launch.ROOT.resolve("lab/stand-in-gpu/run").toString();

    private static Launch launch(String gpu, String settings) {
        return Launch.installed("check --loopback --timeout 60 --min-percent 1 --expect-gbps 1 --gpu " + gpu)
                .nic("COPY_UP_TO=65536 GBPS=4 " + settings);
    }

    private static Judged check(String gpu, String settings) {
        return Judged.run(launch(gpu, settings).under(STAND_INS));
    }

    @Test
    void withoutPeerMemoryBothDirectionsAreMeasuredThroughDmaBuf() {
        assertThat(check("1", "PEER_MEMORY=0").link().measurements())
                .filteredOn(each -> each.memory() == Measurement.Memory.GPU)
                .extracting(Measurement::flow)
                .containsExactly(Flow.A_TO_B, Flow.B_TO_A);
    }

    @Test
    void aSlowGpuFails() {
        assertThat(check("0", "GPU_GBPS=0.2").assertFailed("slow-gpu").evidence())
                .contains("host memory reaches");
    }

    @Test
    void aGpuThatCannotBeRegisteredFails() {
        assertThat(check("0", "PEER_MEMORY=0 FAIL_VERB=reg_dmabuf_mr:EOPNOTSUPP")
                        .assertFailed("gpu-unusable")
                        .evidence())
                .contains("no peer-memory support", "cannot register a dma-buf");
    }

    @Test
    void anAdapterWithNoNearestGpuFails() {
        assertThat(check("nearest", "").assertFailed("gpu-unusable").evidence()).contains("sysfs shows no GPU");
    }

    @Test
    void theNearestGpuIsFoundByItsPciAddress(@TempDir Path folder) throws IOException {
        Path sys = Files.createDirectory(folder.resolve("sys"));
        Launch.shell("""
                cd "$0"; mkdir -p class/infiniband bus/pci/devices
                place() { mkdir -p devices/$1; ln -s ../../../devices/$1 bus/pci/devices/; }
                gpu() { place $1; echo 0x10de >devices/$1/vendor; echo 0x030200 >devices/$1/class; }
                switch=pci0000:37/0000:37:01.0/0000:38:00.0; card=$switch/0000:39:00.0/0000:3a:00.0
                gpu pci0000:1a/0000:1a:01.0/0000:1b:00.0; gpu $switch/0000:39:01.0/0000:3b:00.0; place $card
                for name in ideal0 ideal1; do
                  mkdir -p devices/$card/infiniband/$name
                  ln -s ../../devices/$card/infiniband/$name class/infiniband/
                  ln -s ../../../0000:3a:00.0 devices/$card/infiniband/$name/device
                done
                printf 'mount --bind %s /sys && exec "$@"' "$0" >"$0.sh"
                """).with(sys).run().assertSucceeded();
        Judged.run(launch("nearest", "")
                .env("STAND_IN_GPU_RECORD", folder.resolve("gpu"))
                .under("unshare --mount sh " + sys + ".sh " + STAND_INS));
        assertThat(folder.resolve("gpu")).content().contains("allocate gpu=1").doesNotContain("gpu=0");
    }
}
