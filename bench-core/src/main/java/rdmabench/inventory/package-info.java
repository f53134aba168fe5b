/** Reads a host's adapters, PCIe paths and counters. It judges nothing. */
@NullMarked
package rdmabench.inventory;

import org.jspecify.annotations.NullMarked;
