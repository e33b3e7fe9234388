// Printed by make_expected.py, with PyTorch 2.10.0.
#ifndef COCO_EXAMPLES_MODULES_EXPECTED_H_
#define COCO_EXAMPLES_MODULES_EXPECTED_H_

// clang-format off
inline constexpr float kAtTemperature1[] = {
    0.2372828F,
    0.5743790F,
    0.1883382F,
    0.1604545F,
    0.6584007F,
    0.1811448F};
inline constexpr float kAtTemperature4[] = {
    0.3133600F,
    0.3908648F,
    0.2957751F,
    0.2895154F,
    0.4120561F,
    0.2984285F};
// clang-format on

#endif  // COCO_EXAMPLES_MODULES_EXPECTED_H_
