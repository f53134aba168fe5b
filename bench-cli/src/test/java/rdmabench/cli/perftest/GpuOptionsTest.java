package rdmabench.cli.perftest;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import rdmabench.cli.rig.Launch;

/** What cannot run in GPU memory is refused before any library is loaded. */
class GpuOptionsTest {
    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            value = {
                "ib_write_lat --use_cuda=0 | add --write_with_imm",
                "ib_write_lat --use_rocm=0 | add --write_with_imm",
                "ib_send_lat --use_cuda=0 -I 64 | --inline_size must be below",
                "ib_write_bw --use_cuda=0 -a -I 2 | --inline_size must be below",
                "ib_write_bw --use_cuda=0 --data_validation | --data_validation compares with the CPU",
                "ib_write_bw --use_cuda=0 --use-null-mr | --use-null-mr",
                "ib_write_bw --use_cuda=-1 | must be an index from 0",
                "ib_write_bw --use_cuda_bus_id=gpu0 | --use_cuda_bus_id must be a PCI address",
                "ib_write_bw --use_cuda_dmabuf | --use_cuda_dmabuf needs --use_cuda",
                "ib_write_bw --use_cuda=0 --use_rocm_dmabuf | --use_rocm_dmabuf needs --use_rocm",
                "ib_write_bw --use_cuda=0 --use_cuda_pcie_mapping | needs --use_cuda_dmabuf",
                "ib_write_bw --use_cuda=0 --use_rocm=0 | give only one of",
                "ib_write_bw --use_cuda=0 --use_hugepages | give only one of",
                "ib_write_bw --use_cuda=0 --cuda_mem_type=1 | needs --odp",
                "ib_write_bw --use_cuda=0 --odp | --odp cannot page",
                "ib_write_bw --use_cuda=0 --odp --cuda_mem_type=4 | the other types are host memory",
                "ib_write_bw --use_cuda=0 --gpu_touch=once | --gpu_touch is not supported",
                "ib_write_bw --use_ib_dm_dmabuf=mlx5_0 | --use_ib_dm_dmabuf is not supported"
            })
    void isRefusedWithItsReason(String line, String reason) {
        Launch.inProcess(line + " 127.0.0.1").run().assertFailed(1, reason);
    }

    @Test
    void theHelpShowsWhatScriptsLookFor() {
        assertThat(Launch.inProcess("ib_write_bw --help").run().out())
                .contains("--use_cuda=", "--use_cuda_dmabuf", "--use_rocm_dmabuf");
    }
}
