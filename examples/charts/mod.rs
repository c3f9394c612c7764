//! Small SVG charts for the studies' pages.

const LEFT: f64 = 64.0;
const RIGHT: f64 = 620.0;
const TOP: f64 = 44.0;
const BOTTOM: f64 = 244.0;
const COLOURS: [&str; 6] = ["#0072b2", "#56b4e9", "#d55e00", "#e69f00", "#009e73", "#777777"];

/// A frame whose vertical axis starts at zero.
pub struct Chart {
    body: String,
    top: f64,
}

impl Chart {
    /// A chart with room for values up to `largest`.
    pub fn new(title: &str, x_label: &str, largest: f64) -> Self {
        let decade = 10f64.powf((largest.max(1.0) / 5.0).log10().floor());
        let mut ticks = [1.0, 2.0, 5.0].into_iter().map(|factor| factor * decade);
        let tick = ticks.find(|tick| largest / tick <= 6.0).unwrap_or(10.0 * decade);
        let count = (largest / tick).ceil().max(1.0);
        let mut chart = Self { body: String::new(), top: count * tick };
        chart.text(8.0, 20.0, "start", title);
        chart.text((LEFT + RIGHT) / 2.0, BOTTOM + 38.0, "middle", x_label);
        for value in (0..=count as u32).map(|index| f64::from(index) * tick) {
            chart.rule(value, r##"stroke="#ddd""##);
            chart.text(LEFT - 6.0, chart.y(value) + 4.0, "end", &value.to_string());
        }
        chart
    }

    /// Labelled bars. The first is the original model, and a dotted line carries its height across.
    pub fn bars(mut self, bars: &[(String, f64)]) -> String {
        let width = (RIGHT - LEFT) / bars.len() as f64;
        for (index, (label, value)) in bars.iter().enumerate() {
            let (x, y) = (LEFT + width * (index as f64 + 0.1), self.y(*value));
            let colour = COLOURS[if index == 0 { 2 } else { 0 }];
            self.body += &format!(
                "<path d=\"M{x:.1} {BOTTOM}V{y:.1}h{:.1}V{BOTTOM}\" fill=\"{colour}\"/>\n",
                0.8 * width
            );
            self.text(x + 0.4 * width, BOTTOM + 16.0, "middle", label);
        }
        self.rule(bars[0].1, r##"stroke="#000" stroke-dasharray="2 3""##);
        self.finish()
    }

    /// Named lines through `(x, y)` points, with a key. The first line's points mark the x axis.
    pub fn lines(mut self, lines: &[(String, Vec<(f64, f64)>)]) -> String {
        let last = lines[0].1.iter().map(|point| point.0).fold(1.0, f64::max);
        let x = |value: f64| LEFT + (RIGHT - LEFT - 10.0) * value / last;
        for &(mark, _) in &lines[0].1 {
            self.text(x(mark), BOTTOM + 16.0, "middle", &mark.to_string());
        }
        for (index, ((name, points), colour)) in lines.iter().zip(COLOURS).enumerate() {
            let places: Vec<_> =
                points.iter().map(|&(a, b)| format!("{:.1} {:.1}", x(a), self.y(b))).collect();
            let dots: String = places.iter().map(|place| format!("M{place}h0")).collect();
            let key = BOTTOM - 14.0 * (lines.len() - index) as f64;
            self.body += &format!(
                "<g stroke=\"{colour}\" fill=\"none\" stroke-linecap=\"round\">\
                 <path d=\"M{}\" stroke-width=\"2\"/><path d=\"{dots}M400 {key}h0\" stroke-width=\"7\"/></g>\n",
                places.join("L")
            );
            self.text(410.0, key + 4.0, "start", name);
        }
        self.finish()
    }

    fn y(&self, value: f64) -> f64 {
        BOTTOM - (BOTTOM - TOP) * value / self.top
    }

    fn rule(&mut self, value: f64, style: &str) {
        self.body += &format!("<path d=\"M{LEFT} {:.1}H{RIGHT}\" {style}/>\n", self.y(value));
    }

    fn text(&mut self, x: f64, y: f64, anchor: &str, text: &str) {
        if !text.is_empty() {
            let text = text.replace('&', "&amp;").replace('<', "&lt;");
            self.body += &format!(
                "<text x=\"{x:.1}\" y=\"{y:.1}\" text-anchor=\"{anchor}\">{text}</text>\n"
            );
        }
    }

    fn finish(self) -> String {
        format!(
            "<svg xmlns=\"http://www.w3.org/2000/svg\" width=\"640\" height=\"292\" \
             font-family=\"sans-serif\" font-size=\"12\">\n\
             <rect width=\"640\" height=\"292\" fill=\"#fff\"/>\n{}</svg>\n",
            self.body
        )
    }
}
