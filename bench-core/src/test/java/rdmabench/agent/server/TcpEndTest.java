package rdmabench.agent.server;

import static org.assertj.core.api.Assertions.assertThat;

import java.time.Duration;
import java.util.Optional;
import java.util.OptionalInt;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import rdmabench.agent.protocol.Answer;
import rdmabench.agent.protocol.Attachment;
import rdmabench.agent.protocol.Command;
import rdmabench.control.Token;
import rdmabench.model.TrafficClass;

class TcpEndTest {
    @ParameterizedTest
    @ValueSource(ints = {1, 8})
    void aRunEndsOnceTheReceiverHasTakenEveryStream(int streams) throws Exception {
        Duration patience = Duration.ofMinutes(1);
        Duration length = Duration.ofMillis(100);
        String secret = Token.randomText();
        Attachment loopback = new Attachment(
                "none", 1, OptionalInt.empty(), 0, TrafficClass.DEFAULT, 4096, Optional.of("127.0.0.1"), false, false);
        Job receiver = Job.start(streams, 0);
        Job sender = Job.start(streams, 0);
        try {
            Answer.Opened opened = (Answer.Opened)
                    TcpEnd.listen(receiver, new Command.TcpListen(1, loopback, streams, secret), patience)
                            .get();
            Command.TcpSend send =
                    new Command.TcpSend(2, loopback, streams, secret, "127.0.0.1", opened.servicePort(), length);
            Answer.Outcome outcome =
                    (Answer.Outcome) TcpEnd.send(sender, send, patience).get(patience.toSeconds(), TimeUnit.SECONDS);
            assertThat(outcome.sent().orElseThrow().windowNanos()).isGreaterThanOrEqualTo(length.toNanos());
        } finally {
            receiver.cancel().get();
            sender.cancel().get();
        }
    }
}
