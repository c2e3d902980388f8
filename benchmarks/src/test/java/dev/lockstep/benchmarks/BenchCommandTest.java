package dev.lockstep.benchmarks;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.PrintWriter;
import java.io.StringWriter;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class BenchCommandTest {
    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            --query=q99        | Choose from q1, q3, count_distinct
            --engine=other     | Invalid value for option '--engine'
            --scale-factor=0   | --scale-factor must be at least
            --scale-factor=NaN | --scale-factor must be at least
            --repeats=0        | --repeats must be at least 1
            """)
    void refusesABadOptionBeforeAnyWork(String option, String reason) {
        StringWriter errors = new StringWriter();

        int status = BenchCommand.commandLine().setErr(new PrintWriter(errors)).execute(option);

        assertThat(status).isEqualTo(2);
        assertThat(errors.toString()).contains(reason);
    }
}
