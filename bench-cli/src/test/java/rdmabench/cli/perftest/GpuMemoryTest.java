package rdmabench.cli.perftest;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Locale;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;
import rdmabench.cli.rig.Launch;
import rdmabench.cli.rig.Outcome;
import rdmabench.cli.rig.Ports;
import rdmabench.cli.rig.Rig;

/** GPU memory on the lab's stand-in libraries, where a process dies if its CPU touches the buffer. */
@Tag("ideal")
class GpuMemoryTest {
    private static final String COPYING = "COPY_UP_TO=1e9 VENDOR_ID=0x2c9 PART_ID=4129 LEAKS=1";

    @TempDir
    Path folder;

    private static Launch onGpu(Launch launch) {
        return launch.under(Launch.ROOT.resolve("lab/stand-in-gpu/run").toString());
    }

    private static Launch onGpu(String line) {
        return onGpu(Launch.installed(line));
    }

    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            value = {
                "--use_cuda=1 | reg_mr mr=1 pd=1 length=131072 | open gpu=1,allocate gpu=1 kind=device size=196608,free size=196608,close gpu=1",
                "--use_cuda_dmabuf --use_cuda_pcie_mapping --use_cuda_bus_id=00000000:3B:00.0 | reg_dmabuf_mr mr=1 pd=1 offset=0 length=131072"
                        + " | open gpu=1,allocate gpu=1 kind=device size=196608,map_through_pcie,export offset=0 size=131072,free size=196608,close gpu=1",
                "--use_rocm=1 --use_rocm_dmabuf | reg_dmabuf_mr mr=1 pd=1 offset=65536 length=131072"
                        + " | allocate gpu=1 kind=device size=196608,export offset=65536 size=131072,free size=196608"
            })
    void theBufferLivesOnTheGpuThatWasNamed(String options, String registration, String driverCalls)
            throws IOException {
        Path payload = Files.writeString(folder.resolve("payload"), "0x04030201,0x08070605,0x0c0b0a09");
        Launch client = onGpu("ib_write_bw -n 10 " + options)
                .with("--payload_file_path", payload)
                .nic(COPYING)
                .env("IDEAL_NIC_RECORD", folder.resolve("nic"))
                .env("STAND_IN_GPU_RECORD", folder.resolve("gpu"));

        Outcome outcome = Rig.IDEAL
                .run(Launch.perftest("ib_write_bw -F -n 10").nic("COPY_UP_TO=1e9"), client)
                .assertSucceeded()
                .client();

        assertThat(outcome.onlyRow()).startsWith(65_536, 10);
        assertThat(outcome.out()).contains("device 1 (Stand-in GPU, 0000:3b:00.0)", "131072 bytes of GPU buffer");
        assertThat(outcome.out().toLowerCase(Locale.ROOT)).doesNotContain("error", "fail");
        assertThat(outcome.err()).isEmpty();
        assertThat(folder.resolve("nic")).content().contains(registration, "data=0102030405060708090a0b0c01020304");
        assertThat(Files.readAllLines(folder.resolve("gpu"))).containsExactly(driverCalls.split(",", -1));
    }

    @Tag("slow")
    @ParameterizedTest
    @ValueSource(
            strings = {
                "ib_write_bw -b -q 2 --mr_per_qp",
                "ib_write_bw -s 8 -l 5",
                "ib_read_bw -s 5M",
                "ib_send_bw -b",
                "ib_send_bw -c UD",
                "ib_atomic_bw",
                "ib_send_lat",
                "ib_send_lat -c UD",
                "ib_read_lat",
                "ib_atomic_lat"
            })
    void everyTestRunsInBothRolesAgainstPerftestInHostMemory(String test) {
        Launch theirs = Launch.perftest(test + " -F -n 10").nic("COPY_UP_TO=1e9");
        Rig.IDEAL.run(onGpu(test + " -n 10 --use_cuda=0").nic(COPYING), theirs).assertSucceeded();
        Outcome ours = Rig.IDEAL
                .run(theirs, onGpu(test + " -n 10 --use_rocm=0").nic(COPYING))
                .assertSucceeded()
                .client();
        assertThat(ours.rows()).isNotEmpty();
        assertThat(ours.out()).contains(" Use ROCm memory : ON");
    }

    @Test
    void smallSendsGoNeitherInlineNorThroughTheCompletionQueue() {
        Launch both = onGpu("ib_send_lat -n 10 --use_cuda=0 --out_json --out_json_file=" + folder.resolve("json"))
                .nic(COPYING);
        Outcome client = Rig.IDEAL
                .run(both, both.env("IDEAL_NIC_RECORD", folder.resolve("nic")))
                .assertSucceeded()
                .client();
        assertThat(client.out()).contains(" Max inline data : 0[B]");
        assertThat(folder.resolve("nic"))
                .content()
                .contains("max_inline_data=0 sq_sig_all=0 scatter_to_cqe=0")
                .doesNotContain("INLINE");
        assertThat(folder.resolve("json")).content().contains("\"cuda_device\": 0,");
    }

    @Tag("slow")
    @ParameterizedTest
    @CsvSource({"--odp --cuda_mem_type=1, 0, kind=managed", "--write_with_imm, 1, kind=host"})
    void managedMemoryAndIntegratedGpusTakeTheirOwnCalls(String options, int integrated, String kind) {
        Launch both = onGpu("ib_write_bw -n 10 --use_cuda=0 " + options)
                .nic("ODP=all")
                .env("STAND_IN_GPU_INTEGRATED", integrated);
        Rig.IDEAL
                .run(both, both.env("STAND_IN_GPU_RECORD", folder.resolve("gpu")))
                .assertSucceeded();
        assertThat(folder.resolve("gpu")).content().contains(kind, "free", "close");
    }

    @Tag("slow")
    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            value = {
                "--use_cuda=0 | 0 | the CUDA driver finds no GPU",
                "--use_rocm=0 | 0 | the ROCm driver finds no GPU",
                "--use_cuda=2 | 2 | there is no CUDA device 2; this process sees 0 at 0000:1b:00.0, 1 at 0000:3b:00.0",
                "--use_cuda_bus_id=1c:00.0 | 1 | there is no CUDA device 0000:1c:00.0"
            })
    void aServerWithNoSuchGpuDoesNotWaitForAClient(String options, int gpus, String cause) {
        onGpu("ib_write_bw " + options)
                .with("-p", Ports.next())
                .env("STAND_IN_GPU_COUNT", gpus)
                .run()
                .assertFailed(1, cause);
    }

    /** The loader stops at a library that it cannot use, so an empty file hides a real driver too. */
    @ParameterizedTest
    @CsvSource({"--use_cuda=0, libcuda.so.1, no NVIDIA driver", "--use_rocm=0, libamdhip64.so, ROCm is not installed"})
    void aMissingDriverIsNamed(String option, String library, String cause) throws IOException {
        Files.createFile(folder.resolve(library));
        Launch.installed("ib_write_bw " + option)
                .with("-p", Ports.next())
                .env("LD_LIBRARY_PATH", folder + ":" + System.getenv("LD_LIBRARY_PATH"))
                .run()
                .assertFailed(1, library + " cannot be loaded", cause);
    }

    @Tag("slow")
    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            value = {
                "--use_cuda=0 | IDEAL_NIC_PEER_MEMORY | 0 | no peer-memory support for CUDA device 0 (Stand-in GPU, 0000:1b:00.0); load nvidia_peermem",
                "--use_rocm=0 | IDEAL_NIC_PEER_MEMORY | 0 | or use --use_rocm_dmabuf",
                "--use_cuda=0 --use_cuda_dmabuf | STAND_IN_GPU_DMABUF | 0 | cannot export a dma-buf",
                "--use_rocm=0 --use_rocm_dmabuf | STAND_IN_GPU_DMABUF | 0 | cannot export a dma-buf",
                "--use_cuda=0 --use_cuda_dmabuf | IDEAL_NIC_FAIL_VERB | reg_dmabuf_mr:EOPNOTSUPP | the adapter or the kernel cannot register a dma-buf",
                "--use_cuda=0 -s 1M | STAND_IN_GPU_MIB | 1 | needs 2 MiB of buffers, which is more than is free on CUDA device 0"
            })
    void aFailureNamesItsCauseAndLeavesNothingOnTheGpu(String options, String setting, String value, String cause)
            throws IOException {
        Path record = folder.resolve("gpu");
        Launch client = onGpu("ib_write_bw " + options).env(setting, value).env("STAND_IN_GPU_RECORD", record);
        Rig.IDEAL
                .run(Launch.installed("ib_write_bw -s " + (options.contains("-s") ? "1M" : "64K")), client)
                .client()
                .assertFailed(1, cause);
        List<String> calls = Files.readAllLines(record);
        assertThat(calls.stream().filter(call -> call.matches("(free|close) .*")))
                .hasSameSizeAs(calls.stream()
                        .filter(call -> call.matches("(allocate|open) .*"))
                        .toList());
    }

    @Test
    void aHostMemoryTestLoadsNoGpuLibrary() {
        Launch client = onGpu("ib_write_bw -n 10").env("LD_DEBUG", "files");
        assertThat(Rig.IDEAL
                        .run(Launch.installed("ib_write_bw -n 10"), client)
                        .assertSucceeded()
                        .client()
                        .err())
                .contains("libibverbs")
                .doesNotContain("libcuda", "libamdhip64");
    }
}
