/** One end of one test: its queues and buffers, their connection to the peer's, and the runs over them. */
@NullMarked
package rdmabench.endpoint;

import org.jspecify.annotations.NullMarked;
