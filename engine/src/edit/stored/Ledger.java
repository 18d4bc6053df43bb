package books;

import java.util.List;

class Ledger {
    int balance(List<Integer> entries, boolean strict) {
        int sum = 0;
        int largest = -1;
        outer:
        for (int i = 0; i < entries.size(); i++) {
            int entry = entries.get(i);
            if (strict && entry < 0 || entry > 1_000) {
                continue outer;
            } else if (!strict)
                largest = Math.max(largest, entry);
            switch (entry % 3) {
                case 0:
                    sum += entry * 2;
                    break;
                default:
                    sum -= (entry) + 1;
            }
        }
        try {
            entries.forEach(entry -> {
                audit(entry);
            });
        } finally {
            while (sum > largest) {
                sum--;
            }
        }
        return sum;
    }

    void audit(int entry) {
        assert entry != 0;
    }
}
