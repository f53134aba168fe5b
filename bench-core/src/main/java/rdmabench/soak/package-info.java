/** Hours of traffic at line rate between two hosts, watched for rate drops, stalls, flaps and errors. */
@NullMarked
package rdmabench.soak;

import org.jspecify.annotations.NullMarked;
