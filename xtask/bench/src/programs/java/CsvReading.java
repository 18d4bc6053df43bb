package bench;

import java.io.IOException;
import java.io.StringReader;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Callable;
import org.apache.commons.csv.CSVFormat;
import org.apache.commons.csv.CSVParser;
import org.apache.commons.csv.CSVRecord;

/** Reads a spreadsheet of 1,000 rows by the names of its columns. */
final class CsvReading implements Callable<List<String>> {
    private static final List<String> COLUMNS = List.of("Id", "Name", "Email", "Date", "Amount", "Note");

    private final Input input = new Input();
    private final String sheet = String.join(",", COLUMNS) + "\r\n" + Input.joined(1000, "", this::row);

    @Override
    public List<String> call() throws IOException {
        List<String> cells = new ArrayList<>();
        CSVFormat format = CSVFormat.EXCEL.builder().setHeader().setSkipHeaderRecord(true).build();
        try (CSVParser records = format.parse(new StringReader(sheet))) {
            for (CSVRecord record : records) {
                for (String column : COLUMNS) {
                    cells.add(record.get(column));
                }
            }
        }
        return cells;
    }

    private String row() {
        String note = input.oneIn(3) ? "" : "\"" + input.sentence().replace("\"", "\"\"") + "\"";
        return input.between(1, 999_999) + "," + input.name() + "," + input.email() + "," + input.date() + ","
            + input.price() + "," + note + "\r\n";
    }
}
