fn main() {
    tabloom::ui::start();
}
