package rdmabench.cli.perftest;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.nio.charset.Charset;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class PayloadFileTest {
    @TempDir
    Path folder;

    private List<Integer> read(String text, Charset charset) throws IOException {
        return PayloadFile.read(Files.writeString(folder.resolve("payload"), text, charset));
    }

    @ParameterizedTest
    @ValueSource(
            strings = {"0xaabbccdd,0x1", "\uFEFF0XAABBCCDD, 1,\r\n", "\"aabbccdd\";\"00000001\"\n\n", "aabbccdd\n1"})
    void readsWordsAsPeopleSaveThem(String text) throws IOException {
        assertThat(read(text, StandardCharsets.UTF_8)).containsExactly(0xaabbccdd, 1);
    }

    @ParameterizedTest
    @CsvSource({"'1,zz', UTF-8, word 2", "123456789, UTF-8, word 1", "'', UTF-8, holds no words", "1, UTF-16, UTF-16"})
    void namesWhatIsWrong(String text, Charset charset, String cause) {
        assertThatThrownBy(() -> read(text, charset)).hasMessageContaining(cause);
    }
}
