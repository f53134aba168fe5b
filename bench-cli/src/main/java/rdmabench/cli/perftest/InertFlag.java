package rdmabench.cli.perftest;

import static rdmabench.spec.InvalidSpecException.require;

import java.util.ArrayList;
import java.util.List;

/** perftest's options that these commands know but do not act on. One that would change the measurement is refused. */
enum InertFlag {
    /**
     * Accepted and ignored. Each one turns off a feature that rdmabench never uses, or has no effect in perftest
     * either.
     */
    HARMLESS("", "-F --CPU-freq,--use_old_post_send,--no_enhanced_reorder"),
    SCALING("is not supported: it always fails in perftest too", "--use_rss"),
    BURST_LATENCY(
            "is not supported: it is for raw_ethernet_burst_lat, which rdmabench does not have", "--reply_every=N"),
    GPU_KERNEL("is not supported: rdmabench runs no code on the GPU", "--gpu_touch=WHEN"),
    ADAPTER_MEMORY(
            "is not supported: a buffer can be in host or GPU memory, but not in the adapter's own",
            "--use_ib_dm_dmabuf=NAME"),
    ACCELERATOR(
            "is not supported: it needs the accelerator vendor's own library",
            "--use_musa=N,--use_musa_bus_id=ID,--use_musa_dmabuf,--use_musa_pcie_mapping,--use_neuron=N,"
                    + "--use_neuron_dmabuf,--use_hl=ID,--use_mlu=N,--use_mlu_dmabuf,--use_opencl=N,--opencl_platform_id=N"),
    VENDOR_VERBS(
            "is not supported: it needs the adapter vendor's extensions to the verbs",
            "--use_data_direct,--aes_xts,--encrypt_on_tx,--sig_before,--aes_block_size=N,--kek_path=FILE,"
                    + "--credentials_path=FILE,--data_enc_keys_number=N,--data_enc_key_app_path=FILE,--log_dci_streams=N,"
                    + "--log_active_dci_streams=N,--use_ooo,--congest_type=NAME,--unsolicited_write,--sig_offload"),
    PCIE_HINTS(
            "is not supported: buffers are registered without PCIe processing hints",
            "--tph_mem=KIND,--cpu_id=N,--ph=N");

    private final String refusal;
    private final String usages;

    InertFlag(String refusal, String usages) {
        this.refusal = refusal;
        this.usages = usages;
    }

    List<Spelling> spellings() {
        List<Spelling> spellings = new ArrayList<>();
        for (String usage : usages.split(",", -1)) {
            spellings.add(Spelling.of(usage));
        }
        return spellings;
    }

    void accept(String name) {
        require(this == HARMLESS, name + " " + refusal);
    }
}
