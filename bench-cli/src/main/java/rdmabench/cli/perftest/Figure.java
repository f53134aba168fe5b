package rdmabench.cli.perftest;

/** A measured value that prints with a fixed number of decimals. {@code BigDecimal} would add 30 ms to a command. */
record Figure(double value, int decimals) {
    @Override
    public String toString() {
        return Formats.of("%." + decimals + "f", value);
    }
}
