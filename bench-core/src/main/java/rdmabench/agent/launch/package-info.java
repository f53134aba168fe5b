/** Reads host lists, and starts agents through ssh or Slurm. */
@NullMarked
package rdmabench.agent.launch;

import org.jspecify.annotations.NullMarked;
