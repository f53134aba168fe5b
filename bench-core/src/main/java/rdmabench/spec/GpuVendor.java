package rdmabench.spec;

/** The programming interface that reaches a GPU's memory. */
public enum GpuVendor {
    CUDA("CUDA"),
    ROCM("ROCm");

    private final String label;

    GpuVendor(String label) {
        this.label = label;
    }

    public String label() {
        return label;
    }
}
